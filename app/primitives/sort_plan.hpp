#pragma once

#include <vector>

#include "primitives/primitive.hpp"

namespace gpuprim {

/// The bits that decide the order: the `bits` axis, or those that tell the buckets apart.
BitRange sorted_bits(const Case& subject);

/// For radix-sort, and for bucket-sort, where they also write `offsets`.
std::vector<Algorithm> sort_algorithms();

}  // namespace gpuprim
