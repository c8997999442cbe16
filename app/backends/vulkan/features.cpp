#include "backends/vulkan/features.hpp"

#include <fmt/core.h>

#include <map>
#include <spirv/unified1/spirv.hpp>

#include "backends/vulkan/instance.hpp"

namespace gpuprim::vulkan {
namespace {

struct Extension {
  const char* name;
  /// The SPIR-V extensions that it brings.
  Names spirv;
  /// Of its feature structure, if it has one.
  std::optional<VkStructureType> features;
  bool is_core_in_1_3 = false;
};

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

const std::vector<Extension>& known_extensions() {
  // clang-format off
  static const std::vector<Extension> extensions{
    {"VK_KHR_portability_subset"},
    {"VK_EXT_memory_budget"},
    {"VK_KHR_pipeline_executable_properties", {}, FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
    {"VK_EXT_subgroup_size_control", {}, FEATURES(SUBGROUP_SIZE_CONTROL_FEATURES), true},
    {"VK_KHR_maintenance4", {}, FEATURES(MAINTENANCE_4_FEATURES), true},
    {"VK_KHR_zero_initialize_workgroup_memory", {}, FEATURES(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES), true},
    {"VK_KHR_shader_integer_dot_product", {"SPV_KHR_integer_dot_product"}, FEATURES(SHADER_INTEGER_DOT_PRODUCT_FEATURES), true},
    {"VK_KHR_shader_non_semantic_info", {"SPV_KHR_non_semantic_info"}, {}, true},
    {"VK_EXT_shader_atomic_float", {"SPV_EXT_shader_atomic_float_add"}, FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float2", {"SPV_EXT_shader_atomic_float_min_max", "SPV_EXT_shader_atomic_float16_add"}, FEATURES(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
    {"VK_KHR_shader_clock", {"SPV_KHR_shader_clock"}, FEATURES(SHADER_CLOCK_FEATURES_KHR)},
    {"VK_KHR_shader_subgroup_uniform_control_flow", {"SPV_KHR_subgroup_uniform_control_flow"}, FEATURES(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR)},
    {"VK_KHR_workgroup_memory_explicit_layout", {"SPV_KHR_workgroup_memory_explicit_layout"}, FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
    {"VK_EXT_shader_subgroup_ballot", {"SPV_KHR_shader_ballot"}},
    {"VK_EXT_shader_subgroup_vote", {"SPV_KHR_subgroup_vote"}},
    {"VK_AMD_gcn_shader", {"SPV_AMD_gcn_shader"}},
    {"VK_AMD_shader_ballot", {"SPV_AMD_shader_ballot"}},
    {"VK_AMD_shader_trinary_minmax", {"SPV_AMD_shader_trinary_minmax"}},
    {"VK_NV_cooperative_matrix", {"SPV_NV_cooperative_matrix"}, FEATURES(COOPERATIVE_MATRIX_FEATURES_NV)},
    {"VK_NV_shader_sm_builtins", {"SPV_NV_shader_sm_builtins"}, FEATURES(SHADER_SM_BUILTINS_FEATURES_NV)},
    {"VK_NV_shader_subgroup_partitioned", {"SPV_NV_shader_subgroup_partitioned"}},
#ifdef VK_KHR_shader_maximal_reconvergence
    {"VK_KHR_shader_maximal_reconvergence", {"SPV_KHR_maximal_reconvergence"}, FEATURES(SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR)},
    {"VK_KHR_shader_subgroup_rotate", {"SPV_KHR_subgroup_rotate"}, FEATURES(SHADER_SUBGROUP_ROTATE_FEATURES_KHR)},
    {"VK_KHR_shader_expect_assume", {"SPV_KHR_expect_assume"}, FEATURES(SHADER_EXPECT_ASSUME_FEATURES_KHR)},
    {"VK_KHR_shader_float_controls2", {"SPV_KHR_float_controls2"}, FEATURES(SHADER_FLOAT_CONTROLS_2_FEATURES_KHR)},
    {"VK_KHR_cooperative_matrix", {"SPV_KHR_cooperative_matrix"}, FEATURES(COOPERATIVE_MATRIX_FEATURES_KHR)},
#endif
  };
  // clang-format on
  return extensions;
}

/// The SPIR-V extensions that every Vulkan 1.2 device takes.
bool is_core_in_1_2(std::string_view name) {
  constexpr std::array<std::string_view, 14> names{"SPV_KHR_storage_buffer_storage_class",
                                                   "SPV_KHR_variable_pointers",
                                                   "SPV_KHR_16bit_storage",
                                                   "SPV_KHR_8bit_storage",
                                                   "SPV_KHR_float_controls",
                                                   "SPV_KHR_vulkan_memory_model",
                                                   "SPV_KHR_physical_storage_buffer",
                                                   "SPV_EXT_physical_storage_buffer",
                                                   "SPV_EXT_descriptor_indexing",
                                                   "SPV_KHR_device_group",
                                                   "SPV_KHR_no_integer_wrap_decoration",
                                                   "SPV_GOOGLE_decorate_string",
                                                   "SPV_GOOGLE_hlsl_functionality1",
                                                   "SPV_GOOGLE_user_type"};
  return has(names, name);
}

}  // namespace

Features::Features(const vk::raii::PhysicalDevice& gpu)
    : is_1_3_(gpu.getProperties().apiVersion >= VK_API_VERSION_1_3) {
  core_.pNext = &version_1_1_;
  version_1_1_.pNext = &version_1_2_;
  for (const Extension& extension : known_extensions()) {
    const bool is_offered = vulkan::has_extension(gpu, extension.name);
    if (is_offered) extensions_.push_back(extension.name);
    if (extension.features && (is_offered || (is_1_3_ && extension.is_core_in_1_3)))
      core_.pNext = &blocks_.emplace_back(FlagBlock{*extension.features, core_.pNext, {}});
  }
  gpu.getDispatcher()->vkGetPhysicalDeviceFeatures2(
      *gpu, &static_cast<VkPhysicalDeviceFeatures2&>(core_));
  // This one would slow the kernels and hide their overruns.
  core_.features.robustBufferAccess = VK_FALSE;

  using Subgroups = vk::PhysicalDeviceSubgroupProperties;
  using Floats = vk::PhysicalDeviceFloatControlsProperties;
  const auto properties = gpu.getProperties2<vk::PhysicalDeviceProperties2, Subgroups, Floats>();
  subgroup_operations_ = properties.get<Subgroups>().supportedOperations;
  float_controls_ = properties.get<Floats>();
}

bool Features::has_extension(std::string_view name) const { return has(extensions_, name); }

bool Features::is_on(VkStructureType type, std::size_t offset) const {
  const auto block = std::ranges::find(blocks_, type, &FlagBlock::type);
  return block != blocks_.end() &&
         block->flags.at((offset - offsetof(FlagBlock, flags)) / sizeof(VkBool32)) == VK_TRUE;
}

#define IS_ON(type, Structure, flag) \
  is_on(FEATURES(type), offsetof(VkPhysicalDevice##Structure, flag))

bool Features::can_require_full_subgroups() const {
  return IS_ON(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, computeFullSubgroups);
}

bool Features::has_subgroup_uniform_control_flow() const {
  return IS_ON(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
               ShaderSubgroupUniformControlFlowFeaturesKHR, shaderSubgroupUniformControlFlow);
}

std::string Features::missing_for_extension(const std::string& name) const {
  if (is_core_in_1_2(name)) return "";
  for (const Extension& extension : known_extensions()) {
    if (!has(extension.spirv, name)) continue;
    const bool is_enabled = has_extension(extension.name) || (is_1_3_ && extension.is_core_in_1_3);
    return is_enabled ? "" : extension.name;
  }
  return fmt::format("{} (this build of gpuprim cannot enable it)", name);
}

/// A capability that is not listed is either always there, or comes with its extension.
std::string Features::missing_for_capability(std::uint32_t capability) const {
  using enum vk::SubgroupFeatureFlagBits;
  const auto subgroups = [&](vk::SubgroupFeatureFlagBits operation) {
    return static_cast<VkBool32>(static_cast<bool>(subgroup_operations_ & operation));
  };
#define FLAG(structure, flag) {#flag, (structure).flag}
  // Any one of a capability's features will do.
  // clang-format off
  const std::multimap<std::uint32_t, std::pair<const char*, VkBool32>> features{
    {spv::CapabilityFloat64, FLAG(core_.features, shaderFloat64)},
    {spv::CapabilityInt64, FLAG(core_.features, shaderInt64)},
    {spv::CapabilityInt16, FLAG(core_.features, shaderInt16)},
    {spv::CapabilityFloat16, FLAG(version_1_2_, shaderFloat16)},
    {spv::CapabilityInt8, FLAG(version_1_2_, shaderInt8)},
    {spv::CapabilityInt64Atomics, FLAG(version_1_2_, shaderBufferInt64Atomics)},
    {spv::CapabilityInt64Atomics, FLAG(version_1_2_, shaderSharedInt64Atomics)},
    {spv::CapabilityStorageBuffer16BitAccess, FLAG(version_1_1_, storageBuffer16BitAccess)},
    {spv::CapabilityUniformAndStorageBuffer16BitAccess, FLAG(version_1_1_, uniformAndStorageBuffer16BitAccess)},
    {spv::CapabilityStoragePushConstant16, FLAG(version_1_1_, storagePushConstant16)},
    {spv::CapabilityStorageBuffer8BitAccess, FLAG(version_1_2_, storageBuffer8BitAccess)},
    {spv::CapabilityUniformAndStorageBuffer8BitAccess, FLAG(version_1_2_, uniformAndStorageBuffer8BitAccess)},
    {spv::CapabilityStoragePushConstant8, FLAG(version_1_2_, storagePushConstant8)},
    {spv::CapabilityVariablePointers, FLAG(version_1_1_, variablePointers)},
    {spv::CapabilityVariablePointersStorageBuffer, FLAG(version_1_1_, variablePointersStorageBuffer)},
    {spv::CapabilityVulkanMemoryModel, FLAG(version_1_2_, vulkanMemoryModel)},
    {spv::CapabilityVulkanMemoryModelDeviceScope, FLAG(version_1_2_, vulkanMemoryModelDeviceScope)},
    {spv::CapabilitySignedZeroInfNanPreserve, FLAG(float_controls_, shaderSignedZeroInfNanPreserveFloat32)},
    {spv::CapabilitySignedZeroInfNanPreserve, FLAG(float_controls_, shaderSignedZeroInfNanPreserveFloat64)},
    {spv::CapabilityDenormPreserve, FLAG(float_controls_, shaderDenormPreserveFloat32)},
    {spv::CapabilityDenormPreserve, FLAG(float_controls_, shaderDenormPreserveFloat64)},
    {spv::CapabilityDenormFlushToZero, FLAG(float_controls_, shaderDenormFlushToZeroFloat32)},
    {spv::CapabilityDenormFlushToZero, FLAG(float_controls_, shaderDenormFlushToZeroFloat64)},
    {spv::CapabilityRoundingModeRTE, FLAG(float_controls_, shaderRoundingModeRTEFloat32)},
    {spv::CapabilityRoundingModeRTE, FLAG(float_controls_, shaderRoundingModeRTEFloat64)},
    {spv::CapabilityRoundingModeRTZ, FLAG(float_controls_, shaderRoundingModeRTZFloat32)},
    {spv::CapabilityRoundingModeRTZ, FLAG(float_controls_, shaderRoundingModeRTZFloat64)},
    {spv::CapabilityGroupNonUniformVote, {"subgroup votes", subgroups(eVote)}},
    {spv::CapabilityGroupNonUniformArithmetic, {"subgroup arithmetic", subgroups(eArithmetic)}},
    {spv::CapabilityGroupNonUniformBallot, {"subgroup ballots", subgroups(eBallot)}},
    {spv::CapabilityGroupNonUniformShuffle, {"subgroup shuffles", subgroups(eShuffle)}},
    {spv::CapabilityGroupNonUniformShuffleRelative, {"relative subgroup shuffles", subgroups(eShuffleRelative)}},
    {spv::CapabilityGroupNonUniformClustered, {"clustered subgroup operations", subgroups(eClustered)}},
    {spv::CapabilityGroupNonUniformQuad, {"quad subgroup operations", subgroups(eQuad)}},
  };
  // clang-format on
  const auto [first, last] = features.equal_range(capability);
  const bool has_one =
      std::any_of(first, last, [](const auto& each) { return each.second.second; });
  return has_one || first == last ? "" : first->second.first;
}

bool Features::has_float_atomic(const std::string& feature) const {
#define FIRST(flag) \
  {#flag, IS_ON(SHADER_ATOMIC_FLOAT_FEATURES_EXT, ShaderAtomicFloatFeaturesEXT, flag)}
#define SECOND(flag) \
  {#flag, IS_ON(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, ShaderAtomicFloat2FeaturesEXT, flag)}
#define IN_MEMORY(start)                                                                      \
  FIRST(start##Float32Atomics), FIRST(start##Float32AtomicAdd), FIRST(start##Float64Atomics), \
      FIRST(start##Float64AtomicAdd), SECOND(start##Float16Atomics),                          \
      SECOND(start##Float16AtomicAdd), SECOND(start##Float16AtomicMinMax),                    \
      SECOND(start##Float32AtomicMinMax), SECOND(start##Float64AtomicMinMax)
  const std::map<std::string, bool> features{IN_MEMORY(shaderBuffer), IN_MEMORY(shaderShared)};
  return features.contains(feature) && features.at(feature);
}

std::string Features::first_missing(const ModuleFacts& module) const {
  if (module.minor_version >= 6 && !is_1_3_) return "Vulkan 1.3, which SPIR-V 1.6 needs";
  if (module.has_workgroup_size_by_id &&
      !IS_ON(MAINTENANCE_4_FEATURES, Maintenance4Features, maintenance4))
    return "maintenance4";
  if (module.initialises_shared &&
      !IS_ON(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, ZeroInitializeWorkgroupMemoryFeatures,
             shaderZeroInitializeWorkgroupMemory))
    return "shaderZeroInitializeWorkgroupMemory";
  for (const std::string& extension : module.extensions) {
    if (std::string missing = missing_for_extension(extension); !missing.empty()) return missing;
  }
  for (const std::uint32_t capability : module.capabilities) {
    if (std::string missing = missing_for_capability(capability); !missing.empty()) return missing;
  }
  for (const std::string& feature : module.float_atomics) {
    if (!has_float_atomic(feature)) return feature;
  }
  return "";
}

}  // namespace gpuprim::vulkan
