#pragma once

// Generated segments. How many there are depends on the number of items but not on the seed, so
// that one Plan serves both of a case's inputs.

#include <array>
#include <cstdint>
#include <string_view>

#include "data/array.hpp"

namespace gpuprim {

enum class SegmentPattern : std::uint8_t {
  /// Lengths from 0 to twice the scale.
  ragged,
  /// Each octave of lengths from 1 to 2^20 holds about as many items. Too few items leave out the
  /// longest octaves.
  skewed,
  /// Three quarters of the items in one segment, between segments of up to four.
  giant,
  /// Boundaries on and beside about half of the multiples of the scale.
  edges,
};

inline constexpr std::array<std::string_view, 4> segment_pattern_names{"ragged", "skewed", "giant",
                                                                       "edges"};

constexpr bool has_scale(SegmentPattern pattern) {
  return pattern == SegmentPattern::ragged || pattern == SegmentPattern::edges;
}

struct SegmentRecipe {
  SegmentPattern pattern = SegmentPattern::ragged;
  std::uint64_t scale = 1;
  std::uint64_t items = 0;
  std::uint64_t seed = 1;
};

std::uint64_t segment_count(const SegmentRecipe& recipe);

/// Ascending u32 offsets from 0 to the number of items, one more than there are segments. They are
/// the same on every machine and in every release.
Array generate_offsets(const SegmentRecipe& recipe);

}  // namespace gpuprim
