#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "shaders/compiler.hpp"

namespace gpuprim {

/// What a SPIR-V module asks of a device, with its specialization constants applied.
struct ModuleFacts {
  /// The 3 of SPIR-V 1.3.
  std::uint32_t minor_version = 0;
  std::vector<std::uint32_t> capabilities;
  Names extensions;
  std::array<std::uint32_t, 3> workgroup{1, 1, 1};
  bool has_workgroup_size_by_id = false;
  /// The least that its shared variables take. Each scalar counts by its own width.
  std::uint64_t shared_bytes = 0;
  bool initialises_shared = false;
  bool has_explicit_shared_layout = false;
  /// What its float controls, and its atomics on floats and 64-bit integers, need of a device, by
  /// the names of Vulkan's features and properties.
  std::set<std::string> named_needs;
};

/// For a user's SPIR-V file. Throws CaseError, with the validator's message, if it is not valid
/// for Vulkan, and Unsupported if it is too new to be judged.
void require_valid(const Spirv& code, const Kernel& kernel);

/// The module with its specialization constants turned into plain ones.
Spirv specialized(const Spirv& code, const Kernel& kernel);

ModuleFacts facts_of(const Spirv& code, const Kernel& kernel);

/// Throws Unsupported if its shared variables do not fit.
void require_room(const ModuleFacts& facts, const Kernel& kernel, const DeviceLimits& limits);

}  // namespace gpuprim
