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

}  // namespace gpuprim
