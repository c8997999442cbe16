#pragma once

// The parts of the radix sort's contract that argsort shares.

#include "primitives/primitive.hpp"
#include "primitives/sort/sort.hpp"

namespace gpuprim {

const Axis& order_axis();
void adapt_sort_recipe(const Sort& sort, Recipe& recipe);

}  // namespace gpuprim
