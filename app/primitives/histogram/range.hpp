#pragma once

// A histogram's `range` axis.

#include "primitives/axis.hpp"

namespace gpuprim {

/// The numbers from `low` up to, but not including, `high`. A long double holds any item exactly.
struct Range {
  long double low = 0;
  long double high = 0;
};

const Axis& range_axis();

/// The ends are rounded to the items' type if that is a float. With no `range`, it is 0:buckets.
Range range_of(const Case& subject);

/// Gives items other than u32 the range 0:buckets if they have none, and refuses a range that the
/// type cannot hold.
void settle_range(Case& subject);

}  // namespace gpuprim
