#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace gpuprim::vulkan {

using Spirv = std::vector<std::uint32_t>;

/// Compiles a kernel's GLSL, or throws CaseError with the compiler's message. Files in
/// `kernel_dir`, if there is one, replace the built-in ones of the same path.
Spirv compile_kernel(const Kernel& kernel, const std::string& kernel_dir);

}  // namespace gpuprim::vulkan
