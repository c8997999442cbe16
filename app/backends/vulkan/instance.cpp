#include "backends/vulkan/instance.hpp"

#include <fmt/format.h>

#include "backends/vulkan/features.hpp"
#include "backends/vulkan/validation.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "plan/architectures.hpp"

namespace gpuprim {
namespace {

constexpr const char* driver_advice =
    "install your GPU's Vulkan driver, or mesa-vulkan-drivers for a software one";

vk::raii::Context open_loader() {
  try {
    return {};
  } catch (const std::runtime_error&) {
    throw NoDevice("no Vulkan loader: install libvulkan1, then {}", driver_advice);
  }
}

vk::raii::Instance create_instance(const vk::raii::Context& context, const VulkanOptions& options) {
  const vk::ApplicationInfo application("gpuprim", 1, nullptr, 0, VK_API_VERSION_1_3);
  vk::InstanceCreateInfo info({}, &application);
  std::vector<const char*> extensions;
  for (const auto& extension : context.enumerateInstanceExtensionProperties()) {
    if (std::string_view(extension.extensionName.data()) == "VK_KHR_portability_enumeration") {
      extensions.push_back("VK_KHR_portability_enumeration");
      info.flags |= vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR;
    }
  }
  try {
    std::optional<vulkan::LayerSetup> layer;
    if (options.validate) {
      layer.emplace(context);
      info.setPEnabledLayerNames(vulkan::validation_layer).setPNext(layer->chain());
      extensions.insert(extensions.end(), layer->extensions().begin(), layer->extensions().end());
    }
    return {context, info.setPEnabledExtensionNames(extensions)};
  } catch (const vk::LayerNotPresentError&) {
    throw InputError("--validate needs {}: install vulkan-validationlayers",
                     vulkan::validation_layer);
  } catch (const vk::SystemError& error) {
    throw NoDevice("no Vulkan driver ({}): {}", error.what(), driver_advice);
  }
}

VKAPI_ATTR VkBool32 VKAPI_CALL keep_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                            VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                            const VkDebugUtilsMessengerCallbackDataEXT* data,
                                            void* owner) {
  auto& instance = *static_cast<VulkanInstance*>(owner);
  const std::scoped_lock lock(instance.mutex);
  if (instance.first_message.empty()) instance.first_message = data->pMessage;
  return VK_FALSE;
}

std::string type_name(vk::PhysicalDeviceType type) {
  constexpr std::array names{"other", "integrated", "discrete", "virtual", "cpu"};
  return names.at(static_cast<std::size_t>(type));
}

SubgroupSupport describe_subgroups(const vk::raii::PhysicalDevice& gpu) {
  using Properties = vk::PhysicalDeviceSubgroupProperties;
  using Control = vk::PhysicalDeviceSubgroupSizeControlProperties;
  using ControlFeatures = vk::PhysicalDeviceSubgroupSizeControlFeatures;
  using enum vk::SubgroupFeatureFlagBits;
  const auto basic =
      gpu.getProperties2<vk::PhysicalDeviceProperties2, Properties>().get<Properties>();
  const std::uint32_t size = basic.subgroupSize;
  SubgroupSupport support{.reported = size, .min = size, .max = size};
  const auto needed = eBasic | eVote | eArithmetic | eBallot | eShuffle | eShuffleRelative;
  if ((basic.supportedOperations & needed) != needed) return support;
  support.measured = size;  // until it is measured
  if (gpu.getProperties().apiVersion < VK_API_VERSION_1_3 &&
      !vulkan::has_extension(gpu, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
    return support;

  const auto control = gpu.getProperties2<vk::PhysicalDeviceProperties2, Control>().get<Control>();
  const auto features =
      gpu.getFeatures2<vk::PhysicalDeviceFeatures2, ControlFeatures>().get<ControlFeatures>();
  support.min = control.minSubgroupSize;
  support.max = control.maxSubgroupSize;
  if (features.subgroupSizeControl == VK_TRUE && features.computeFullSubgroups == VK_TRUE &&
      (control.requiredSubgroupSizeStages & vk::ShaderStageFlagBits::eCompute)) {
    support.max_pinned_per_workgroup = control.maxComputeWorkgroupSubgroups;
    for (const std::uint32_t each : subgroup_sizes) {
      if (each >= support.min && each <= support.max) support.pinnable.push_back(each);
    }
  }
  return support;
}

std::uint32_t count_multiprocessors(const vk::raii::PhysicalDevice& gpu) {
  using All = vk::PhysicalDeviceProperties2;
  using Nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV;
  using Amd = vk::PhysicalDeviceShaderCoreProperties2AMD;
  if (vulkan::has_extension(gpu, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
    return gpu.getProperties2<All, Nvidia>().get<Nvidia>().shaderSMCount;
  if (vulkan::has_extension(gpu, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME))
    return gpu.getProperties2<All, Amd>().get<Amd>().activeComputeUnitCount;
  return 0;
}

DeviceLimits describe_limits(const vk::raii::PhysicalDevice& gpu) {
  using Newer = vk::PhysicalDeviceVulkan11Properties;
  const vk::PhysicalDeviceLimits limits = gpu.getProperties().limits;
  const auto features =
      gpu.getFeatures2<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                       vk::PhysicalDeviceVulkan12Features>();
  const vk::PhysicalDeviceFeatures& core = features.get<vk::PhysicalDeviceFeatures2>().features;
  // Shaders are only promised 32-bit offsets into a buffer.
  const std::uint64_t allocation =
      std::min<std::uint64_t>(gpu.getProperties2<vk::PhysicalDeviceProperties2, Newer>()
                                  .get<Newer>()
                                  .maxMemoryAllocationSize,
                              1ULL << 32);
  using Floats = vk::PhysicalDeviceFloatControlsProperties;
  const auto floats = gpu.getProperties2<vk::PhysicalDeviceProperties2, Floats>().get<Floats>();
  std::uint64_t memory = 0;
  for (const vk::MemoryHeap& heap : gpu.getMemoryProperties().memoryHeaps) {
    if (heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal) memory = std::max(memory, heap.size);
  }
  return {
      .max_workgroup =
          std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
      .shared_bytes = limits.maxComputeSharedMemorySize,
      .max_groups = limits.maxComputeWorkGroupCount,
      .max_buffer_bytes = std::min(allocation, memory) - 2 * guard_bytes,
      .max_binding_bytes = limits.maxStorageBufferRange,
      .binding_alignment =
          std::max(limits.minStorageBufferOffsetAlignment, limits.minUniformBufferOffsetAlignment),
      .memory_bytes = memory,
      .int64 = core.shaderInt64 == VK_TRUE,
      .float64 = core.shaderFloat64 == VK_TRUE,
      .atomics64 =
          core.shaderInt64 == VK_TRUE &&
          features.get<vk::PhysicalDeviceVulkan12Features>().shaderBufferInt64Atomics == VK_TRUE,
      .storage8 =
          features.get<vk::PhysicalDeviceVulkan12Features>().storageBuffer8BitAccess == VK_TRUE,
      .storage16 =
          features.get<vk::PhysicalDeviceVulkan11Features>().storageBuffer16BitAccess == VK_TRUE,
      .exact_specials32 = floats.shaderSignedZeroInfNanPreserveFloat32 == VK_TRUE,
      .exact_specials64 = floats.shaderSignedZeroInfNanPreserveFloat64 == VK_TRUE,
      .subgroup_uniform_control_flow = vulkan::Features(gpu).has_subgroup_uniform_control_flow()};
}

}  // namespace

VulkanInstance::VulkanInstance(const VulkanOptions& options)
    : context(open_loader()), instance(create_instance(context, options)) {
  if (options.validate) {
    using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
    const VkDebugUtilsMessengerCreateInfoEXT info{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = static_cast<VkFlags>(Severity::eWarning | Severity::eError),
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = keep_message,
        .pUserData = this};
    messenger.emplace(instance, info);
  }
  try {
    gpus = instance.enumeratePhysicalDevices();
  } catch (const vk::SystemError& error) {
    throw NoDevice("no Vulkan device ({}): {}", error.what(), driver_advice);
  }
  if (gpus.empty()) throw NoDevice("no Vulkan device: {}", driver_advice);
}

void VulkanInstance::require_silence() {
  const std::scoped_lock lock(mutex);
  Names words = split(replaced(std::exchange(first_message, {}), "\n", " "), ' ');
  std::erase(words, "");
  if (!words.empty()) throw CaseError("validation layer: {}", join(words, " "));
}

namespace vulkan {

bool has_extension(const vk::raii::PhysicalDevice& gpu, std::string_view name) {
  return std::ranges::any_of(gpu.enumerateDeviceExtensionProperties(), [&](const auto& extension) {
    return name == extension.extensionName.data();
  });
}

std::optional<std::uint32_t> timed_compute_family(const vk::raii::PhysicalDevice& gpu,
                                                  bool with_graphics) {
  const auto families = gpu.getQueueFamilyProperties();
  for (std::uint32_t index = 0; index < families.size(); ++index) {
    const vk::QueueFlags flags = families[index].queueFlags;
    if ((flags & vk::QueueFlagBits::eCompute) && families[index].timestampValidBits != 0 &&
        static_cast<bool>(flags & vk::QueueFlagBits::eGraphics) == with_graphics) {
      return index;
    }
  }
  return std::nullopt;
}

Device describe(const vk::raii::PhysicalDevice& gpu, const std::string& queue) {
  const vk::PhysicalDeviceProperties basic = gpu.getProperties();
  Device device{.name = basic.deviceName.data(),
                .type = type_name(basic.deviceType),
                .vendor_id = basic.vendorID,
                .device_id = basic.deviceID,
                .api_version = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(basic.apiVersion),
                                           VK_API_VERSION_MINOR(basic.apiVersion),
                                           VK_API_VERSION_PATCH(basic.apiVersion))};
  if (basic.apiVersion < VK_API_VERSION_1_2) {
    device.unusable = "it needs Vulkan 1.2, and has " + device.api_version;
    return device;
  }
  const auto properties =
      gpu.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceIDProperties,
                         vk::PhysicalDeviceDriverProperties>();
  for (const std::uint8_t byte : properties.get<vk::PhysicalDeviceIDProperties>().deviceUUID) {
    device.uuid += fmt::format("{:02x}", byte);
  }
  for (const std::uint8_t byte :
       properties.get<vk::PhysicalDeviceProperties2>().properties.pipelineCacheUUID)
    device.driver_build += fmt::format("{:02x}", byte);
  for (const std::size_t dash : {8, 13, 18, 23}) device.uuid.insert(dash, "-");
  const auto& driver = properties.get<vk::PhysicalDeviceDriverProperties>();
  device.driver = trimmed(fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data()));
  device.architecture = architecture_of(basic.vendorID, basic.deviceID);
  device.multiprocessors = count_multiprocessors(gpu);
  device.subgroup = describe_subgroups(gpu);
  device.limits = describe_limits(gpu);

  using Newer = vk::PhysicalDeviceVulkan12Features;
  if (gpu.getFeatures2<vk::PhysicalDeviceFeatures2, Newer>().get<Newer>().bufferDeviceAddress ==
      VK_FALSE) {
    device.unusable = "it lacks bufferDeviceAddress";
  }
  // On its graphics queue the H100 runs fewer workgroups that use shared memory at once, so `auto`
  // prefers a queue without graphics.
  device.queue = queue != "auto"                    ? queue
                 : timed_compute_family(gpu, false) ? "compute"
                                                    : "graphics";
  if (!timed_compute_family(gpu, device.queue == "graphics")) {
    device.unusable =
        fmt::format("it has no {} queue that runs kernels with timestamps", device.queue);
  }
  return device;
}

}  // namespace vulkan
}  // namespace gpuprim
