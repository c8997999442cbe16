#pragma once

#include <vector>

#include "primitives/algorithm.hpp"

namespace gpuprim {

/// `select`, and then each of argsort's algorithms, followed by a copy of the first k.
std::vector<Algorithm> top_k_algorithms();

}  // namespace gpuprim
