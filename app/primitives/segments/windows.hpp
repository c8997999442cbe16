#pragma once

// The host's side of kernels/segments/segments.glsl and window.glsl.

#include "primitives/algorithm.hpp"
#include "primitives/segments/layout.hpp"

namespace gpuprim {

/// What a kernel must be given to find its segments.
struct SegmentAccess {
  Constants constants;
  NamedArguments arguments;

  NamedArguments with(NamedArguments more) const;
};

/// For segments.glsl. A plain case is given as one row.
SegmentAccess segment_access(const PlanBuilder& builder, const Segments& segments);

/// With 1, a dispatch of its own finds each window's first segment.
inline Parameter partition_parameter() { return {"partition", 0, 1, {0, 1}}; }

/// For window.glsl, but for its WINDOW. It adds the partition step if the tuning asks for one.
SegmentAccess add_windows(PlanBuilder& builder, const Segments& segments, const Shape& shape,
                          std::uint32_t window, const Tuning& tuning);

/// What window.glsl takes of the shared memory.
inline std::uint32_t window_shared_bytes(const Shape& shape) { return shape.tile() / 8 + 16; }

}  // namespace gpuprim
