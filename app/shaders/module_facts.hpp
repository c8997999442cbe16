#pragma once

#include <cstdint>

#include "shaders/compiler.hpp"

namespace gpuprim {

/// What a SPIR-V module asks of a device, with its specialization constants applied.
struct ModuleFacts {
  /// The least that its shared variables take. Each scalar counts by its own width.
  std::uint64_t shared_bytes = 0;
  std::uint64_t shared_scalars = 0;
  bool has_subgroup_barrier = false;
  /// SPIR-V 1.3 is the first version that has subgroup operations.
  bool predates_subgroups = false;
  bool has_explicit_shared_layout = false;
};

ModuleFacts facts_of(const Spirv& code, const Kernel& kernel);

}  // namespace gpuprim
