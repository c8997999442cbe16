#pragma once

// CUB's ways to sort.

#include <vector>

#include "primitives/primitive.hpp"
#include "primitives/sort/sort.hpp"

namespace gpuprim {

/// The narrowest range within `bits` outside which all the keys are alike. A caller knows the range
/// of its keys, and tells CUB to sort on that alone. Keys that are all alike get `bits` back, since
/// a caller who knew that would not sort them.
BitRange bits_in_use(const Array& keys, BitRange bits);

/// Where the sort gives indices, they go to `output`, and the keys to `sorted keys`. Throws
/// Unsupported for what is not built.
std::vector<Baseline> sort_baselines(const Sort& sort, const Arrays& inputs);

}  // namespace gpuprim
