#pragma once

// The host's side of kernels/segments/segments.glsl and window.glsl.

#include "plan/builder.hpp"
#include "plan/shape.hpp"
#include "primitives/segments/layout.hpp"

namespace gpuprim {

/// What a kernel must be given to find its segments.
struct SegmentAccess {
  Constants constants;
  NamedArguments arguments;

  NamedArguments with(NamedArguments more) const;
};

/// A plain case is given as one row.
SegmentAccess segment_access(const PlanBuilder& builder, const Segments& segments);

/// What window.glsl takes of the shared memory.
inline std::uint32_t window_shared_bytes(const Shape& shape) { return shape.tile() / 8 + 16; }

}  // namespace gpuprim
