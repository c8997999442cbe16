#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace gpuprim {

using Spirv = std::vector<std::uint32_t>;

struct CompileSettings {
  /// Files here replace the built-in ones of the same path.
  std::string kernel_dir;
  /// Unrolls and inlines the built-in kernels before the driver sees them. NVIDIA's driver 580 else
  /// leaves some register arrays in memory, which can make a kernel five times slower.
  bool optimise = false;
  /// Keeps the source and its line numbers, for the validation layer's findings.
  bool debug_info = false;
  /// The commands that the user named for compiling shaders, by the ending of their names.
  Params compilers;
};

/// Compiles a kernel's source or reads its SPIR-V. Throws CaseError with the compiler's errors.
Spirv compile_kernel(const Kernel& kernel, const CompileSettings& settings);

}  // namespace gpuprim
