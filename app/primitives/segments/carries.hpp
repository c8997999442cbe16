#pragma once

// The segmented scan and reduction, which differ only in their last kernel. This is the host's side
// of kernels/segments/carry.glsl.

#include <string>
#include <vector>

#include "primitives/common/lookback.hpp"

namespace gpuprim {

/// The last dispatch of a segmented scan or reduction.
struct SegmentedPass {
  /// Of the step, and of its kernel in kernels/segments.
  std::string name;
  Constants constants;
  NamedArguments arguments;
  /// Beyond what the tile's scan takes.
  std::uint64_t shared_bytes = 0;
};

using MakeSegmentedPass = SegmentedPass (*)(const PlanBuilder&, const Case&, const Shape&);

/// Without `waiting`, earlier dispatches find any carries.
void plan_segmented(PlanBuilder& builder, const Case& subject, const Shape& shape,
                    const Waiting* waiting, SegmentedPass pass);

/// `segmented-lookback`, `segmented-carry` and `per-segment`.
std::vector<Algorithm> segmented_algorithms(MakeSegmentedPass make_pass);

}  // namespace gpuprim
