#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "plan/device.hpp"
#include "plan/plan.hpp"

namespace gpuprim {

using Spirv = std::vector<std::uint32_t>;

struct CompileSettings {
  /// Files here replace the built-in ones of the same path.
  std::string kernel_dir;
  /// Unrolls and inlines the built-in kernels before the driver sees them. NVIDIA's driver 580 else
  /// leaves some register arrays in memory, which can make a kernel five times slower.
  bool optimise = false;
  /// Keeps the source and its line numbers, for the simulator's findings.
  bool debug_info = false;
  /// The commands that the user named for compiling shaders, by the ending of their names.
  Params compilers;
  /// Optional: hears of each file that is read. A built-in file's name is its path under kernels/.
  std::function<void(const std::string& name, const std::string& text)> on_source;
};

/// How the kernels that run on this device are compiled.
CompileSettings settings_for(const Device& device, const std::string& kernel_dir,
                             const Params& compilers);

/// The shader files in a folder of replacements, as paths that start with it.
Names kernel_files_in(const std::string& kernel_dir);

/// The flags of `glslc` that give the same SPIR-V as these settings, but for macros and folders.
Names glslc_flags(const Kernel& kernel, const CompileSettings& settings);

/// Compiles a kernel's source or reads its SPIR-V. Throws CaseError with the compiler's errors.
Spirv compile_kernel(const Kernel& kernel, const CompileSettings& settings);

}  // namespace gpuprim
