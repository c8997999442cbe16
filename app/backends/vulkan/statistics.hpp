#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "backends/backend.hpp"

namespace gpuprim::vulkan {

/// Takes in one of a pipeline's statistics, for which each driver has names of its own.
inline void take_statistic(Occupancy& occupancy, std::string_view name, std::uint64_t value) {
  constexpr std::array<std::string_view, 6> register_names{
      "Register Count",      // NVIDIA
      "VGPRs",               // RADV
      "numUsedVgprs",        // AMD's own drivers
      "Max live registers",  // Intel's ANV
      "Number of GPRs",      // NVK
      "Registers used",      // Turnip
  };
  if (has(register_names, name)) occupancy.registers = value;
  if (lower_case(name).starts_with("spill"))
    occupancy.spills = occupancy.spills.value_or(0) + value;
}

}  // namespace gpuprim::vulkan
