#include "primitives/sort/problem.hpp"

#include <bit>

namespace gpuprim {

BitRange sorted_bits(const Case& subject) {
  if (!subject.has("buckets")) return subject.bits();
  return {0, static_cast<std::uint32_t>(std::bit_width(subject.buckets() - 1))};
}

SortProblem sort_problem(const Case& subject) {
  return {.key_type = subject.type(),
          .value_type = subject.value_type(),
          .bits = sorted_bits(subject),
          .has_bit_range = subject.has("bits"),
          .descending = subject.is("order", "descending"),
          .buckets = subject.has("buckets") ? std::optional(subject.buckets()) : std::nullopt,
          .demands_top_digits = subject.chosen("finish_items") && !subject.chosen("digit_bits")};
}

}  // namespace gpuprim
