#pragma once

// The host's side of kernels/lib/merge_sort.glsl.

#include <string>

#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {

/// A kernel that includes that file, and takes `more_shared_bytes` besides. Throws Unsupported if
/// the shape does not fit.
Kernel merge_sort_kernel(const PlanBuilder& builder, const Shape& shape, const std::string& path,
                         const Constants& constants, std::uint64_t more_shared_bytes);

}  // namespace gpuprim
