#pragma once

// The host's side of kernels/lib/merge_sort.glsl.

#include <string>

#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {

/// The steps of Batcher's odd-even merge sort, for kernels/lib/entry.glsl.
std::string sorting_network(std::uint32_t size);
/// The steps that sort entries which first rise and then fall. `size` is a power of two.
std::string bitonic_network(std::uint32_t size);

/// A kernel that includes that file, and takes `more_shared_bytes` besides. Throws Unsupported if
/// the shape does not fit.
Kernel merge_sort_kernel(const PlanBuilder& builder, const Shape& shape, const std::string& path,
                         const Constants& constants, std::uint64_t more_shared_bytes);

}  // namespace gpuprim
