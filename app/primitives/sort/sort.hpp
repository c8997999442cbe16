#pragma once

#include <cstdint>
#include <optional>

#include "data/element_type.hpp"
#include "primitives/segments/layout.hpp"

namespace gpuprim {

struct Case;

/// The bits from `low` up to, but not including, `high`.
struct BitRange {
  std::uint32_t low = 0;
  std::uint32_t high = 0;

  std::uint32_t width() const { return high - low; }
};

/// A radix sort, a bucket sort or an argsort.
struct Sort {
  Sort(const Case& subject);

  ElementType key_type;
  /// Of the values that travel with the keys, if any do.
  std::optional<ElementType> value_type;
  bool descending;
  /// 0 for a radix sort.
  std::uint32_t buckets;
  /// The bits that decide the order: the `bits` axis, or those that tell the buckets apart.
  BitRange bits;
  /// False if `bits` is set, so that keys which differ can tie.
  bool is_on_whole_keys;
  /// True for argsort, whose values are the keys' indices and are its only output. A top-k by
  /// sorting starts with one.
  bool gives_indices;
  /// Only so many items at the start of each segment are needed, though a sort may order more.
  std::uint32_t kept;
  Segments segments;
};

}  // namespace gpuprim
