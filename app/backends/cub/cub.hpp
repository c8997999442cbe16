#pragma once

#include <memory>
#include <vector>

#include "backends/backend.hpp"
#include "data/array.hpp"
#include "plan/device.hpp"

namespace gpuprim {

/// CUDA on the same physical GPU as `device`. Throws Unsupported if there is none.
std::unique_ptr<Backend> open_cub(const Device& device);

/// Each form in which CUB can run the case; the fastest counts. Call it after open_cub.
/// Throws Unsupported if CUB has none, or would give another answer for `input`.
std::vector<Plan> cub_plans(const Case& subject, const Device& device, const Array& input);

}  // namespace gpuprim
