#include "backends/vulkan/needs.hpp"

#include <vulkan/vulkan_core.h>

#include <map>

#include "base/errors.hpp"
#include "shaders/instructions.hpp"

namespace gpuprim::vulkan {
namespace {

// clang-format off
#define FLAG(TYPE, Structure, member) \
  {#member, "VkPhysicalDevice" #Structure, "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_" #TYPE, \
   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, offsetof(VkPhysicalDevice##Structure, member)}
#define CORE(name) FLAG(FEATURES_2, Features2, features.name)
#define IN_1_1(name) FLAG(VULKAN_1_1_FEATURES, Vulkan11Features, name)
#define IN_1_2(name) FLAG(VULKAN_1_2_FEATURES, Vulkan12Features, name)
#define CONTROL(name) FLAG(FLOAT_CONTROLS_PROPERTIES, FloatControlsProperties, name)
#define CONTROLS(start) CONTROL(start##Float16), CONTROL(start##Float32), CONTROL(start##Float64)
#define ATOMIC(name) FLAG(SHADER_ATOMIC_FLOAT_FEATURES_EXT, ShaderAtomicFloatFeaturesEXT, name)
#define ATOMIC2(name) FLAG(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, ShaderAtomicFloat2FeaturesEXT, name)
#define ATOMICS(start) \
  IN_1_2(start##Int64Atomics), ATOMIC(start##Float32Atomics), ATOMIC(start##Float32AtomicAdd), \
  ATOMIC(start##Float64Atomics), ATOMIC(start##Float64AtomicAdd), ATOMIC2(start##Float16Atomics), \
  ATOMIC2(start##Float16AtomicAdd), ATOMIC2(start##Float16AtomicMinMax), \
  ATOMIC2(start##Float32AtomicMinMax), ATOMIC2(start##Float64AtomicMinMax)

const std::vector<Flag>& known_flags() {
  static const std::vector<Flag> flags{
    CORE(robustBufferAccess), CORE(shaderFloat64), CORE(shaderInt64), CORE(shaderInt16),
    IN_1_1(storageBuffer16BitAccess), IN_1_1(uniformAndStorageBuffer16BitAccess),
    IN_1_1(storagePushConstant16), IN_1_1(variablePointers), IN_1_1(variablePointersStorageBuffer),
    IN_1_2(shaderFloat16), IN_1_2(shaderInt8), IN_1_2(storageBuffer8BitAccess),
    IN_1_2(uniformAndStorageBuffer8BitAccess), IN_1_2(storagePushConstant8),
    IN_1_2(vulkanMemoryModel), IN_1_2(vulkanMemoryModelDeviceScope), IN_1_2(bufferDeviceAddress),
    IN_1_2(shaderSubgroupExtendedTypes),
    CONTROLS(shaderSignedZeroInfNanPreserve), CONTROLS(shaderDenormPreserve),
    CONTROLS(shaderDenormFlushToZero), CONTROLS(shaderRoundingModeRTE), CONTROLS(shaderRoundingModeRTZ),
    ATOMICS(shaderBuffer), ATOMICS(shaderShared),
    FLAG(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, PipelineExecutablePropertiesFeaturesKHR, pipelineExecutableInfo),
    FLAG(SUBGROUP_SIZE_CONTROL_FEATURES_EXT, SubgroupSizeControlFeaturesEXT, computeFullSubgroups),
    FLAG(MAINTENANCE_4_FEATURES, Maintenance4Features, maintenance4),
    FLAG(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, ZeroInitializeWorkgroupMemoryFeatures, shaderZeroInitializeWorkgroupMemory),
    FLAG(SHADER_INTEGER_DOT_PRODUCT_FEATURES, ShaderIntegerDotProductFeatures, shaderIntegerDotProduct),
    FLAG(SHADER_CLOCK_FEATURES_KHR, ShaderClockFeaturesKHR, shaderSubgroupClock),
    FLAG(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR, ShaderSubgroupUniformControlFlowFeaturesKHR, shaderSubgroupUniformControlFlow),
    FLAG(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, WorkgroupMemoryExplicitLayoutFeaturesKHR, workgroupMemoryExplicitLayout),
    FLAG(COOPERATIVE_MATRIX_FEATURES_NV, CooperativeMatrixFeaturesNV, cooperativeMatrix),
    FLAG(SHADER_SM_BUILTINS_FEATURES_NV, ShaderSMBuiltinsFeaturesNV, shaderSMBuiltins),
#ifdef VK_KHR_shader_maximal_reconvergence
    FLAG(SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, ShaderMaximalReconvergenceFeaturesKHR, shaderMaximalReconvergence),
    FLAG(SHADER_SUBGROUP_ROTATE_FEATURES_KHR, ShaderSubgroupRotateFeaturesKHR, shaderSubgroupRotate),
    FLAG(SHADER_EXPECT_ASSUME_FEATURES_KHR, ShaderExpectAssumeFeaturesKHR, shaderExpectAssume),
    FLAG(SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, ShaderFloatControls2FeaturesKHR, shaderFloatControls2),
    FLAG(COOPERATIVE_MATRIX_FEATURES_KHR, CooperativeMatrixFeaturesKHR, cooperativeMatrix),
#endif
  };
  return flags;
}

/// A capability that is in neither list is always there, or comes with its extension or its use.
const std::map<std::uint32_t, std::string>& features_by_capability() {
  static const std::map<std::uint32_t, std::string> features{
    {spv::CapabilityFloat64, "shaderFloat64"},
    {spv::CapabilityInt64, "shaderInt64"},
    {spv::CapabilityInt16, "shaderInt16"},
    {spv::CapabilityFloat16, "shaderFloat16"},
    {spv::CapabilityInt8, "shaderInt8"},
    {spv::CapabilityStorageBuffer16BitAccess, "storageBuffer16BitAccess"},
    {spv::CapabilityUniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess"},
    {spv::CapabilityStoragePushConstant16, "storagePushConstant16"},
    {spv::CapabilityStorageBuffer8BitAccess, "storageBuffer8BitAccess"},
    {spv::CapabilityUniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess"},
    {spv::CapabilityStoragePushConstant8, "storagePushConstant8"},
    {spv::CapabilityVariablePointers, "variablePointers"},
    {spv::CapabilityVariablePointersStorageBuffer, "variablePointersStorageBuffer"},
    {spv::CapabilityVulkanMemoryModel, "vulkanMemoryModel"},
    {spv::CapabilityVulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope"},
  };
  return features;
}

#define OPERATION(Name, words, NAME) \
  {spv::CapabilityGroupNonUniform##Name, {words, "VK_SUBGROUP_FEATURE_" #NAME "_BIT", VK_SUBGROUP_FEATURE_##NAME##_BIT}}

const std::map<std::uint32_t, SubgroupOperation>& operations_by_capability() {
  static const std::map<std::uint32_t, SubgroupOperation> operations{
    OPERATION(Vote, "subgroup votes", VOTE),
    OPERATION(Arithmetic, "subgroup arithmetic", ARITHMETIC),
    OPERATION(Ballot, "subgroup ballots", BALLOT),
    OPERATION(Shuffle, "subgroup shuffles", SHUFFLE),
    OPERATION(ShuffleRelative, "relative subgroup shuffles", SHUFFLE_RELATIVE),
    OPERATION(Clustered, "clustered subgroup operations", CLUSTERED),
    OPERATION(Quad, "quad subgroup operations", QUAD),
  };
  return operations;
}
// clang-format on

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

void add_flag(std::vector<Need>& needs, const std::string& name) {
  const Flag& flag = flag_named(name);
  needs.emplace_back(flag);
  for (const Extension& extension : known_extensions()) {
    if (!extension.feature.empty() && flag_named(extension.feature).type == flag.type)
      needs.emplace_back(&extension);
  }
}

void add_extension(std::vector<Need>& needs, const std::string& spirv_name) {
  if (is_core_in_1_2(spirv_name)) return;
  const auto found = std::ranges::find_if(
      known_extensions(), [&](const Extension& each) { return has(each.spirv, spirv_name); });
  if (found == known_extensions().end()) {
    needs.emplace_back(UnknownExtension{spirv_name});
    return;
  }
  needs.emplace_back(&*found);
  const bool is_about_atomics = spirv_name.find("atomic") != std::string::npos;
  if (!found->feature.empty() && !is_about_atomics) add_flag(needs, found->feature);
}

void add_capabilities(std::vector<Need>& needs, const ModuleFacts& module) {
  for (const std::uint32_t capability : module.capabilities) {
    if (features_by_capability().contains(capability))
      add_flag(needs, features_by_capability().at(capability));
    if (operations_by_capability().contains(capability))
      needs.emplace_back(operations_by_capability().at(capability));
  }
  const auto declares = [&](spv::Capability capability) {
    return has(module.capabilities, capability);
  };
  if (declares(spv::CapabilityInt64Atomics) &&
      !module.named_needs.contains("shaderSharedInt64Atomics"))
    add_flag(needs, "shaderBufferInt64Atomics");
  const std::array extended_types{spv::CapabilityInt8, spv::CapabilityInt16, spv::CapabilityInt64,
                                  spv::CapabilityFloat16};
  if (declares(spv::CapabilityGroupNonUniform) && std::ranges::any_of(extended_types, declares))
    add_flag(needs, "shaderSubgroupExtendedTypes");
}

}  // namespace

const std::vector<Extension>& known_extensions() {
  // clang-format off
  static const std::vector<Extension> extensions{
    {"VK_KHR_portability_subset"},
    {"VK_EXT_memory_budget"},
    {"VK_KHR_pipeline_executable_properties", {}, "pipelineExecutableInfo"},
    {"VK_EXT_subgroup_size_control", {}, "computeFullSubgroups", true},
    {"VK_KHR_maintenance4", {}, "maintenance4", true},
    {"VK_KHR_zero_initialize_workgroup_memory", {}, "shaderZeroInitializeWorkgroupMemory", true},
    {"VK_KHR_shader_integer_dot_product", {"SPV_KHR_integer_dot_product"}, "shaderIntegerDotProduct", true},
    {"VK_KHR_shader_non_semantic_info", {"SPV_KHR_non_semantic_info"}, {}, true},
    {"VK_EXT_shader_atomic_float", {"SPV_EXT_shader_atomic_float_add"}, "shaderBufferFloat32Atomics"},
    {"VK_EXT_shader_atomic_float2", {"SPV_EXT_shader_atomic_float_min_max", "SPV_EXT_shader_atomic_float16_add"}, "shaderBufferFloat16Atomics"},
    {"VK_KHR_shader_clock", {"SPV_KHR_shader_clock"}, "shaderSubgroupClock"},
    {"VK_KHR_shader_subgroup_uniform_control_flow", {"SPV_KHR_subgroup_uniform_control_flow"}, "shaderSubgroupUniformControlFlow"},
    {"VK_KHR_workgroup_memory_explicit_layout", {"SPV_KHR_workgroup_memory_explicit_layout"}, "workgroupMemoryExplicitLayout"},
    {"VK_EXT_shader_subgroup_ballot", {"SPV_KHR_shader_ballot"}},
    {"VK_EXT_shader_subgroup_vote", {"SPV_KHR_subgroup_vote"}},
    {"VK_AMD_gcn_shader", {"SPV_AMD_gcn_shader"}},
    {"VK_AMD_shader_ballot", {"SPV_AMD_shader_ballot"}},
    {"VK_AMD_shader_trinary_minmax", {"SPV_AMD_shader_trinary_minmax"}},
    {"VK_NV_cooperative_matrix", {"SPV_NV_cooperative_matrix"}, "VkPhysicalDeviceCooperativeMatrixFeaturesNV"},
    {"VK_NV_shader_sm_builtins", {"SPV_NV_shader_sm_builtins"}, "shaderSMBuiltins"},
    {"VK_NV_shader_subgroup_partitioned", {"SPV_NV_shader_subgroup_partitioned"}},
#ifdef VK_KHR_shader_maximal_reconvergence
    {"VK_KHR_shader_maximal_reconvergence", {"SPV_KHR_maximal_reconvergence"}, "shaderMaximalReconvergence"},
    {"VK_KHR_shader_subgroup_rotate", {"SPV_KHR_subgroup_rotate"}, "shaderSubgroupRotate"},
    {"VK_KHR_shader_expect_assume", {"SPV_KHR_expect_assume"}, "shaderExpectAssume"},
    {"VK_KHR_shader_float_controls2", {"SPV_KHR_float_controls2"}, "shaderFloatControls2"},
    {"VK_KHR_cooperative_matrix", {"SPV_KHR_cooperative_matrix"}, "VkPhysicalDeviceCooperativeMatrixFeaturesKHR"},
#endif
  };
  // clang-format on
  return extensions;
}

const Flag& flag_named(const std::string& name) {
  const auto found = std::ranges::find_if(known_flags(), [&](const Flag& flag) {
    return flag.name() == name || flag.structure == name;
  });
  if (found == known_flags().end()) throw Unsupported("Vulkan has no feature {}", name);
  return *found;
}

std::vector<Need> needs_of(const ModuleFacts& module) {
  std::vector<Need> needs;
  if (module.minor_version >= 6) needs.emplace_back(Version13());
  if (module.has_workgroup_size_by_id) add_flag(needs, "maintenance4");
  if (module.initialises_shared) add_flag(needs, "shaderZeroInitializeWorkgroupMemory");
  for (const std::string& extension : module.extensions) add_extension(needs, extension);
  add_capabilities(needs, module);
  for (const std::string& name : module.named_needs) add_flag(needs, name);
  return needs;
}

std::string name_of(const Need& need) {
  if (const auto* extension = std::get_if<const Extension*>(&need)) return (*extension)->name;
  if (const auto* flag = std::get_if<Flag>(&need)) return flag->name();
  if (const auto* operation = std::get_if<SubgroupOperation>(&need)) return operation->words;
  if (const auto* unknown = std::get_if<UnknownExtension>(&need))
    return unknown->name + " (this build of gpuprim cannot enable it)";
  return "Vulkan 1.3, which SPIR-V 1.6 needs";
}

}  // namespace gpuprim::vulkan
