#pragma once

// The GPU architectures that have a profile of their own.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpuprim {

/// Vulkan does not name the architecture, but a vendor gives each a range of device ids.
struct Architecture {
  std::string_view name;
  std::uint32_t vendor_id;
  std::uint32_t first_device_id;
  std::uint32_t last_device_id;
};

inline constexpr std::array architectures{Architecture{"hopper", 0x10DE, 0x2300, 0x23FF}};

/// Empty for a device of any other.
inline std::string architecture_of(std::uint32_t vendor_id, std::uint32_t device_id) {
  for (const Architecture& each : architectures) {
    if (vendor_id == each.vendor_id && device_id >= each.first_device_id &&
        device_id <= each.last_device_id)
      return std::string(each.name);
  }
  return "";
}

}  // namespace gpuprim
