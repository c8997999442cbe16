#pragma once

#include <array>
#include <list>
#include <string>
#include <vector>
#include <vulkan/vulkan_raii.hpp>

#include "backends/vulkan/needs.hpp"

namespace gpuprim::vulkan {

/// Every feature and extension of a device that a compute shader could declare. All are enabled,
/// since the device is opened before the users' shaders are known.
class Features {
 public:
  explicit Features(const vk::raii::PhysicalDevice& gpu, bool is_robust = false);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;
  ~Features() = default;

  /// For the device's create info.
  const vk::PhysicalDeviceFeatures2& chain() const { return core_; }
  const std::vector<const char*>& extensions() const { return extensions_; }

  bool has_extension(std::string_view name) const;
  bool can_require_full_subgroups() const;
  bool has_subgroup_uniform_control_flow() const;
  /// What the module declares and the device lacks, in Vulkan's names; empty if there is nothing.
  std::string first_missing(const ModuleFacts& module) const;

 private:
  /// Every feature structure is this header and then some flags.
  struct FlagBlock {
    VkStructureType type;
    void* next;
    std::array<VkBool32, 16> flags;
  };

  bool is_on(const Flag& flag) const;
  bool meets(const Need& need) const;

  bool is_1_3_;
  vk::PhysicalDeviceFeatures2 core_;
  vk::PhysicalDeviceVulkan11Features version_1_1_;
  vk::PhysicalDeviceVulkan12Features version_1_2_;
  vk::PhysicalDeviceFloatControlsProperties float_controls_;
  vk::SubgroupFeatureFlags subgroup_operations_;
  std::list<FlagBlock> blocks_;
  std::vector<const char*> extensions_;
};

}  // namespace gpuprim::vulkan
