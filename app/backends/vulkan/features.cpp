#include "backends/vulkan/features.hpp"

#include <cstring>

#include "backends/vulkan/instance.hpp"

namespace gpuprim::vulkan {

Features::Features(const vk::raii::PhysicalDevice& gpu, bool is_robust)
    : is_1_3_(gpu.getProperties().apiVersion >= VK_API_VERSION_1_3) {
  core_.pNext = &version_1_1_;
  version_1_1_.pNext = &version_1_2_;
  for (const Extension& extension : known_extensions()) {
    if (vulkan::has_extension(gpu, extension.name)) extensions_.push_back(extension.name);
    if (extension.feature.empty() || !meets(&extension)) continue;
    const auto type = static_cast<VkStructureType>(flag_named(extension.feature).type);
    core_.pNext = &blocks_.emplace_back(FlagBlock{type, core_.pNext, {}});
  }
  // Without this one, a stray write may land anywhere in its buffer.
  if (is_robust && vulkan::has_extension(gpu, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) {
    extensions_.push_back(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
    core_.pNext = &blocks_.emplace_back(
        FlagBlock{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, core_.pNext, {}});
  }
  gpu.getDispatcher()->vkGetPhysicalDeviceFeatures2(
      *gpu, &static_cast<VkPhysicalDeviceFeatures2&>(core_));
  // This one would slow the kernels and hide their overruns.
  if (!is_robust) core_.features.robustBufferAccess = VK_FALSE;
  // Without its device scope, the memory model would forbid the kernels' atomics.
  if (version_1_2_.vulkanMemoryModelDeviceScope == VK_FALSE)
    version_1_2_.setVulkanMemoryModel(VK_FALSE).setVulkanMemoryModelAvailabilityVisibilityChains(
        VK_FALSE);

  using Subgroups = vk::PhysicalDeviceSubgroupProperties;
  using Floats = vk::PhysicalDeviceFloatControlsProperties;
  const auto properties = gpu.getProperties2<vk::PhysicalDeviceProperties2, Subgroups, Floats>();
  subgroup_operations_ = properties.get<Subgroups>().supportedOperations;
  float_controls_ = properties.get<Floats>();
}

bool Features::has_extension(std::string_view name) const { return has(extensions_, name); }

bool Features::is_on(const Flag& flag) const {
  std::vector<const void*> structures{&core_, &version_1_1_, &version_1_2_, &float_controls_};
  for (const FlagBlock& block : blocks_) structures.push_back(&block);
  VkBool32 value = VK_FALSE;
  for (const void* structure : structures) {
    std::uint32_t type = 0;
    std::memcpy(&type, structure, sizeof(type));
    if (type == flag.type)
      std::memcpy(&value, static_cast<const std::byte*>(structure) + flag.offset, sizeof(value));
  }
  return value == VK_TRUE;
}

bool Features::can_require_full_subgroups() const {
  return is_on(flag_named("computeFullSubgroups"));
}

bool Features::has_subgroup_uniform_control_flow() const {
  return is_on(flag_named("shaderSubgroupUniformControlFlow"));
}

bool Features::meets(const Need& need) const {
  if (const auto* extension = std::get_if<const Extension*>(&need))
    return has_extension((*extension)->name) || (is_1_3_ && (*extension)->is_core_in_1_3);
  if (const auto* flag = std::get_if<Flag>(&need)) return is_on(*flag);
  if (const auto* operation = std::get_if<SubgroupOperation>(&need))
    return static_cast<bool>(subgroup_operations_ & vk::SubgroupFeatureFlags(operation->bit));
  return std::holds_alternative<Version13>(need) && is_1_3_;
}

std::string Features::first_missing(const ModuleFacts& module) const {
  for (const Need& need : needs_of(module)) {
    if (!meets(need)) return name_of(need);
  }
  return "";
}

}  // namespace gpuprim::vulkan
