#pragma once

// The types and sizes at which one array could be a primitive's answer for another.

#include <set>

#include "capture/array_cache.hpp"
#include "capture/candidate.hpp"

namespace gpuprim::capture {

inline constexpr std::uint64_t least_items = 4;

using Numbers = std::set<std::uint64_t, std::greater<>>;

/// The numbers that some dispatches were given, among which are their sizes.
struct Hints {
  Hints(const Trace& trace, const Steps& steps);

  /// In push constants and small buffers.
  Numbers given;
  /// In grids and specialization constants.
  Numbers built_in;
  bool has_wide_numbers = false;
  bool has_narrow_numbers = false;
};

/// That `output` is an answer for the first `n` items of `input`.
struct Pairing {
  const View* input = nullptr;
  const View* output = nullptr;
  ElementType type{};
  std::uint64_t n = 0;
  /// `n` if it has no rows.
  std::uint64_t row = 0;
};

/// The bytes of a view that its dispatch has used, as far as anyone can tell.
std::uint64_t written_bytes(const View& output);

/// Whether the two could go together at any size. It reads only their first items.
bool may_pair(ArrayCache& cache, const Candidate& candidate, const View& input, const View& output);

/// The likeliest first, with any that differ only in their rows or types next to each other.
std::vector<Pairing> pairings_of(ArrayCache& cache, const Candidate& candidate, const View& input,
                                 const View& output, const Hints& hints);

}  // namespace gpuprim::capture
