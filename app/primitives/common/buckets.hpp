#pragma once

#include "primitives/axis.hpp"

namespace gpuprim {

/// How many values the u32 keys of a bucket sort or a histogram range over.
const Axis& buckets_axis();

}  // namespace gpuprim
