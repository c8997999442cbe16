#pragma once

#include "primitives/primitive.hpp"
#include "primitives/top_k/top_k.hpp"

namespace gpuprim {

Reference top_k_reference(const TopK& top, const Arrays& inputs, const Leeway& leeway);

}  // namespace gpuprim
