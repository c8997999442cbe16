#pragma once

#include <cstdint>
#include <optional>

#include "plan/case.hpp"

namespace gpuprim {

/// The bits that decide the order: the `bits` axis, or those that tell the buckets apart.
BitRange sorted_bits(const Case& subject);

/// All that the sort's plans know of a Case.
struct SortProblem {
  ElementType key_type{};
  std::optional<ElementType> value_type;
  BitRange bits;
  /// Whether the user asked to sort on only some of the key's bits.
  bool has_bit_range = false;
  bool descending = false;
  /// Set for a bucket sort.
  std::optional<std::uint32_t> buckets;
  /// The user set `finish_items` but left `digit_bits` to the profile.
  bool demands_top_digits = false;
};

SortProblem sort_problem(const Case& subject);

}  // namespace gpuprim
