#pragma once

#include <memory>

#include "backends/backend.hpp"
#include "plan/device.hpp"

namespace gpuprim {

/// CUDA on the same physical GPU as `device`. Throws Unsupported if there is none.
std::unique_ptr<Backend> open_cub(const Device& device);

/// Such as "3.0.1". Empty in a build without CUB.
std::string cub_version();

}  // namespace gpuprim
