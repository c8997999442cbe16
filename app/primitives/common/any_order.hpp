#pragma once

#include <vector>

#include "primitives/expected.hpp"

namespace gpuprim {

/// The places from `first` up to `end`.
struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// These items, in any order within each stretch. The stretches ascend, and every other place has
/// its own item.
Expected in_any_order(const Array& items, std::vector<Stretch> stretches);

/// Demands that each of `values` stays with its item among `items`, which the output `partner` has
/// in any order.
void keep_pairs(Expected& values, const std::string& partner, const Array& items);

}  // namespace gpuprim
