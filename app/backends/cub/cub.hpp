#pragma once

#include <memory>

#include "backends/backend.hpp"
#include "plan/device.hpp"

namespace gpuprim {

/// CUDA on the same physical GPU as `device`. Throws Unsupported if there is none.
std::unique_ptr<Backend> open_cub(const Device& device);

}  // namespace gpuprim
