#pragma once

#include <string>

#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {

/// A scan of ceil(count / divisor) items. `source` may be `target`.
struct HierarchicalScan {
  Slice source;
  Slice target;
  /// The macros of kernels/lib/operator.glsl.
  Constants constants;
  bool inclusive = false;
  std::uint32_t divisor = 1;
  /// Starts the names of its steps and buffers.
  std::string prefix;
};

/// Scans the tiles, scans their totals in the same way and in place, and adds those back. Returns
/// the number of levels.
std::size_t add_hierarchical_scan(PlanBuilder& builder, const Shape& shape, HierarchicalScan scan);

}  // namespace gpuprim
