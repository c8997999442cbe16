#pragma once

#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {

struct ScanJob {
  Slice source;
  /// May be `source`.
  Slice target;
  /// The macros of kernels/lib/operator.glsl.
  Constants constants;
  bool inclusive = false;
  /// The scan covers ceil(count / divisor) items.
  std::uint32_t divisor = 1;
};

/// Scans the tiles, scans their totals in the same way, and adds those back. Returns the levels.
std::uint32_t add_hierarchical_scan(PlanBuilder& builder, const Shape& shape, ScanJob job);

}  // namespace gpuprim
