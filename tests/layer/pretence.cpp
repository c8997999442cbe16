#include "pretence.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <spirv/unified1/spirv.hpp>

namespace {

constexpr std::array<Pretence, 4> pretences{{
    {.name = "intel",
     .vendor_id = 0x8086,
     .min_subgroup = 8,
     .max_subgroup = 32,
     .half_fills_subgroups = true,
     .binding_alignment = 64,
     .timestamp_bits = 36},
    // Its heap is small, so that a test can outgrow it.
    {.name = "amd",
     .vendor_id = 0x1002,
     .type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
     .min_subgroup = 8,
     .float64 = true,
     .atomics64 = true,
     .heap_bytes = 256 << 20},
    {.name = "apple",
     .vendor_id = 0x106B,
     .min_subgroup = 4,
     .can_pin_subgroups = false,
     .exact_specials = false,
     .device_scope = false},
    {.name = "mali",
     .vendor_id = 0x13B5,
     .can_pin_subgroups = false,
     .max_workgroup = 384,
     .shared_bytes = 16384,
     .binding_alignment = 256,
     .int64 = false},
}};

/// Calls `visit` with the structure of this type in the chain, if there is one.
template <class Structure, class Visit>
void visit_in(void* chain, VkStructureType type, const Visit& visit) {
  for (auto* link = static_cast<VkBaseOutStructure*>(chain); link != nullptr; link = link->pNext) {
    if (link->sType == type) visit(*reinterpret_cast<Structure*>(link));
  }
}

#define VISIT(Structure, type, visit) \
  visit_in<VkPhysicalDevice##Structure>(all.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, visit)

void keep_if(bool condition, VkBool32& flag) { flag = condition ? flag : VK_FALSE; }

}  // namespace

void Pretence::rewrite(VkPhysicalDeviceProperties2& all, bool as_gpu) const {
  VkPhysicalDeviceProperties& basic = all.properties;
  static_cast<void>(
      std::snprintf(basic.deviceName, sizeof(basic.deviceName), "pretended %s", name));
  basic.vendorID = vendor_id;
  if (as_gpu) basic.deviceType = type;
  basic.limits.maxComputeWorkGroupInvocations = max_workgroup;
  std::ranges::fill(basic.limits.maxComputeWorkGroupSize, max_workgroup);
  basic.limits.maxComputeSharedMemorySize = shared_bytes;
  basic.limits.minStorageBufferOffsetAlignment = binding_alignment;

  const auto sizes = [&](auto& control) {
    control.minSubgroupSize = min_subgroup;
    control.maxSubgroupSize = max_subgroup;
    if (!can_pin_subgroups) control.requiredSubgroupSizeStages = 0;
  };
  VISIT(SubgroupSizeControlProperties, SUBGROUP_SIZE_CONTROL_PROPERTIES, sizes);
  VISIT(Vulkan13Properties, VULKAN_1_3_PROPERTIES, sizes);
  const auto specials = [&](auto& controls) {
    keep_if(exact_specials, controls.shaderSignedZeroInfNanPreserveFloat32);
    keep_if(exact_specials, controls.shaderSignedZeroInfNanPreserveFloat64);
  };
  VISIT(FloatControlsProperties, FLOAT_CONTROLS_PROPERTIES, specials);
  VISIT(Vulkan12Properties, VULKAN_1_2_PROPERTIES, specials);
}

void Pretence::rewrite(VkPhysicalDeviceFeatures2& all) const {
  keep_if(int64, all.features.shaderInt64);
  keep_if(float64, all.features.shaderFloat64);
  const auto atomics = [&](auto& features) {
    keep_if(atomics64, features.shaderBufferInt64Atomics);
    keep_if(atomics64, features.shaderSharedInt64Atomics);
  };
  VISIT(Vulkan12Features, VULKAN_1_2_FEATURES, atomics);
  const auto scope = [&](auto& features) {
    keep_if(device_scope, features.vulkanMemoryModelDeviceScope);
  };
  VISIT(Vulkan12Features, VULKAN_1_2_FEATURES, scope);
}

const Pretence* pretence_named(std::string_view name) {
  const auto* found = std::ranges::find(pretences, name, &Pretence::name);
  return found == pretences.end() ? nullptr : found;
}

bool adds_within_subgroups(std::span<const std::uint32_t> code) {
  constexpr std::array<std::uint32_t, 2> declaration{2 << spv::WordCountShift | spv::OpCapability,
                                                     spv::CapabilityGroupNonUniformArithmetic};
  return !std::ranges::search(code, declaration).empty();
}
