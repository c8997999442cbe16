#pragma once

#include "primitives/primitive.hpp"
#include "primitives/sort/sort.hpp"

namespace gpuprim {

/// The stable sort. If the leeway allows it, equal keys may carry their values in any order.
Reference sort_reference(const Sort& sort, const Arrays& inputs, const Leeway& leeway);

}  // namespace gpuprim
