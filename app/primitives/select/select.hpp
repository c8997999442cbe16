#pragma once

// What compact and run-length share: both keep some of the items, in order.

#include <vector>

#include "primitives/primitive.hpp"

namespace gpuprim {

/// The rule by which kernels/select chooses items.
enum class SelectRule : std::uint8_t { below_threshold, ends_of_runs };

std::vector<Algorithm> select_algorithms(SelectRule rule);

inline Port output_count_port() {
  return {.name = "output_count", .type = ElementType::u32, .capacity = 1, .is_payload = false};
}

/// The outputs `output` and `output_count`, when the first `count` of `kept` are the answer.
inline Reference first_items(const Array& kept, std::size_t count) {
  return {{"output", Expected::exactly(kept.prefix(count))},
          {"output_count", Expected::exactly(Array::of(ElementType::u32, {count}))}};
}

}  // namespace gpuprim
