#include "backends/vulkan/context.hpp"

#include <set>

#include "backends/vulkan/validation.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "os/memory.hpp"
#include "shaders/compiler.hpp"

namespace gpuprim::vulkan {
namespace {

constexpr const char* statistics_extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;

vk::raii::Device create_device(const vk::raii::PhysicalDevice& gpu, std::uint32_t family) {
  using SizeControl = vk::PhysicalDeviceSubgroupSizeControlFeatures;
  using Statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR;
  vk::StructureChain<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                     vk::PhysicalDeviceVulkan12Features, SizeControl, Statistics>
      features;
  std::vector<const char*> extensions;
  const auto enable = [&](const char* name) {
    const bool offered = has_extension(gpu, name);
    if (offered) extensions.push_back(name);
    return offered;
  };
  enable("VK_KHR_portability_subset");
  if (!enable(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) features.unlink<SizeControl>();
  if (!enable(statistics_extension)) features.unlink<Statistics>();

  // Every feature on offer is enabled, but for the one that would slow kernels and hide overruns.
  auto& head = features.get<vk::PhysicalDeviceFeatures2>();
  gpu.getDispatcher()->vkGetPhysicalDeviceFeatures2(*gpu,
                                                    &static_cast<VkPhysicalDeviceFeatures2&>(head));
  head.features.robustBufferAccess = VK_FALSE;

  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, family, 1, &priority);
  return {gpu, vk::DeviceCreateInfo({}, queue, {}, extensions, nullptr, &head)};
}

std::uint32_t memory_type(const vk::raii::PhysicalDevice& gpu, std::uint32_t allowed,
                          bool for_host) {
  using enum vk::MemoryPropertyFlagBits;
  const vk::MemoryPropertyFlags needed = for_host ? eHostVisible | eHostCoherent : eDeviceLocal;
  const auto memory = gpu.getMemoryProperties();
  for (const auto wanted : {for_host ? needed | eHostCached : needed, needed}) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 &&
          (memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
        return type;
      }
    }
  }
  throw Unsupported("the device has no memory type for storage buffers");
}

/// Throws Unsupported for a user's workgroup that is too large, and says whether it may be pinned.
bool check_workgroup(std::array<std::uint32_t, 3> sides, const Kernel& kernel,
                     const Device& device) {
  const std::uint64_t threads = std::uint64_t{sides[0]} * sides[1] * sides[2];
  if (threads > device.limits.max_workgroup) {
    throw Unsupported("{} has workgroups of {} threads, over the device's limit of {}", kernel.path,
                      threads, device.limits.max_workgroup);
  }
  const std::uint64_t most_pinned =
      std::uint64_t{kernel.pinned_subgroup} * device.subgroup.max_pinned_per_workgroup;
  if (kernel.pinned_subgroup != 0 && threads > most_pinned &&
      device.subgroup.min != device.subgroup.max) {
    throw Unsupported("the device pins subgroup {} for up to {} threads, and {} has {}",
                      kernel.pinned_subgroup, most_pinned, kernel.path, threads);
  }
  return threads <= most_pinned;
}

std::optional<std::uint32_t> register_count(const vk::raii::Device& device, vk::Pipeline pipeline) {
  for (const auto& statistic : device.getPipelineExecutableStatisticsKHR({pipeline, 0})) {
    const std::string_view name = statistic.name.data();
    if (name == "Register Count" || name == "VGPRs" || name == "numUsedVgprs") {
      return statistic.value.u64;
    }
  }
  return std::nullopt;
}

/// A sweep may have a kernel for each case, and on a software driver each takes megabytes.
std::size_t pipelines_to_keep(const Device& device) { return device.is_software() ? 64 : 4096; }

}  // namespace

Context::Context(std::shared_ptr<VulkanInstance> instance, Device description,
                 VulkanOptions options)
    : instance_(std::move(instance)),
      description_(std::move(description)),
      options_(std::move(options)),
      gpu_(&instance_->gpus.at(std::stoul(description_.key))),
      family_(timed_compute_family(*gpu_, description_.queue == "graphics").value_or(0)),
      has_statistics_(has_extension(*gpu_, statistics_extension)),
      device_(create_device(*gpu_, family_)),
      queue_(device_, family_, 0),
      pool_(device_, {{}, family_}),
      fence_(device_, vk::FenceCreateInfo()),
      pipelines_(pipelines_to_keep(description_)) {
  // The layer announces each check that it drops for this device. A probe finds out which matter.
  if (options_.sanitize) instance_->take_message();
}

TimestampScale Context::timestamp_scale() const {
  return {gpu_->getQueueFamilyProperties()[family_].timestampValidBits,
          gpu_->getProperties().limits.timestampPeriod};
}

std::unique_ptr<Allocation> Context::allocate(std::uint64_t bytes, bool for_host) const {
  if (description_.is_software()) require_host_memory(bytes);
  using enum vk::BufferUsageFlagBits;
  auto made = std::make_unique<Allocation>();
  try {
    made->buffer = device_.createBuffer({{},
                                         std::max<std::uint64_t>(bytes, 1),
                                         eStorageBuffer | eUniformBuffer | eIndirectBuffer |
                                             eTransferSrc | eTransferDst | eShaderDeviceAddress});
    const vk::MemoryRequirements needs = made->buffer.getMemoryRequirements();
    // The layer accepts an address in any buffer, so no buffer may lie right beside another.
    const std::uint64_t padding =
        options_.sanitize && !for_host ? std::max(guard_bytes, needs.alignment) : 0;
    const vk::MemoryAllocateFlagsInfo flags(vk::MemoryAllocateFlagBits::eDeviceAddress);
    made->memory = device_.allocateMemory(
        {needs.size + 2 * padding, memory_type(*gpu_, needs.memoryTypeBits, for_host), &flags});
    made->buffer.bindMemory(*made->memory, padding);
  } catch (const vk::OutOfDeviceMemoryError&) {
    throw Unsupported("out of device memory: needed {} more, on a device with {}",
                      byte_size_text(bytes), byte_size_text(description_.limits.memory_bytes));
  } catch (const vk::OutOfHostMemoryError&) {
    throw Unsupported("out of host memory: needed {} more", byte_size_text(bytes));
  }
  made->address = device_.getBufferAddress({*made->buffer});
  if (for_host) made->mapped = made->memory.mapMemory(0, bytes);
  return made;
}

void Context::examine(const Spirv& code, const Kernel& kernel, Pipeline& built) const {
  if (kernel.user || kernel.has_descriptors) built.shader = reflect(code, kernel);
  if (!kernel.user && !options_.sanitize) return;
  const ModuleFacts facts = facts_of(code, kernel);
  const DeviceLimits& limits = description_.limits;
  if (facts.shared_bytes > limits.shared_bytes && !facts.has_explicit_shared_layout) {
    throw Unsupported("{} needs {} bytes of shared memory, over the device's limit of {}",
                      kernel.path, facts.shared_bytes, limits.shared_bytes);
  }
  if (!options_.sanitize || !options_.finds_races) return;
  built.race_blind_spot = race_blind_spot(facts, limits);
  if (built.race_blind_spot.empty() && facts.has_subgroup_barrier && facts.shared_scalars != 0) {
    throw RacesUndecidable(
        "races in shared memory were not looked for: {} has a subgroup barrier, which the "
        "validation layer does not understand",
        kernel.path);
  }
}

Pipeline Context::build(const Kernel& kernel) const {
  const Spirv code =
      compile_kernel(kernel, {.kernel_dir = options_.kernel_dir,
                              .optimise = !description_.is_software() && !options_.sanitize,
                              .debug_info = options_.sanitize});
  Pipeline built;
  examine(code, kernel, built);
  const UserShader user = kernel.user.value_or(UserShader());
  std::vector<vk::SpecializationMapEntry> entries;
  std::vector<std::uint32_t> constants;
  for (const auto& [id, value] : user.constants) {
    entries.emplace_back(id, 4 * constants.size(), 4);
    constants.push_back(value);
  }
  const vk::SpecializationInfo specialization(entries.size(), entries.data(), 4 * constants.size(),
                                              constants.data());
  const vk::raii::ShaderModule shader(device_, {{}, code});
  vk::PipelineShaderStageCreateInfo stage({}, vk::ShaderStageFlagBits::eCompute, *shader,
                                          user.entry.c_str(), &specialization);
  const vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo size(kernel.pinned_subgroup);
  const bool may_pin =
      !kernel.user || check_workgroup(built.shader.workgroup, kernel, description_);
  if (kernel.pinned_subgroup != 0 && may_pin) {
    stage.setPNext(&size);
    if (built.shader.workgroup[0] % kernel.pinned_subgroup == 0)
      stage.setFlags(vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups);
  }
  std::vector<vk::DescriptorSetLayoutBinding> bindings;
  bindings.reserve(built.shader.descriptors.size());
  for (const auto& [number, descriptor] : built.shader.descriptors) {
    bindings.emplace_back(number, descriptor_type(descriptor), 1,
                          vk::ShaderStageFlagBits::eCompute);
  }
  built.set_layout = device_.createDescriptorSetLayout({{}, bindings});
  const vk::PushConstantRange range(vk::ShaderStageFlagBits::eCompute, 0, push_constant_bytes);
  built.layout = device_.createPipelineLayout({{}, *built.set_layout, range});
  vk::ComputePipelineCreateInfo info({}, stage, *built.layout);
  if (has_statistics_) info.flags = vk::PipelineCreateFlagBits::eCaptureStatisticsKHR;
  built.pipeline = device_.createComputePipeline(nullptr, info);
  if (has_statistics_) built.registers = register_count(device_, *built.pipeline);
  return built;
}

std::shared_ptr<const Pipeline> Context::pipeline(const Kernel& kernel) {
  if (auto kept = pipelines_.use(kernel)) return kept;
  Pipeline built = build(kernel);
  instance_->require_silence();  // before it is kept, so that every case that uses it fails
  return pipelines_.keep(kernel, std::move(built));
}

void Context::build_in_parallel(const std::vector<Kernel>& kernels) {
  // A validation message could not be traced to its kernel.
  if (instance_->messenger) return;
  std::vector<std::pair<Kernel, std::optional<Pipeline>>> jobs;
  for (const Kernel& kernel : std::set(kernels.begin(), kernels.end())) {
    if (!pipelines_.use(kernel)) jobs.emplace_back(kernel, std::nullopt);
  }
  for_each_index(jobs.size(), [&](std::size_t index) {
    try {
      jobs[index].second = build(jobs[index].first);
    } catch (const std::exception&) {
      jobs[index].second.reset();  // built again, and reported, when a case needs it
    }
  });
  for (auto& [kernel, built] : jobs) {
    if (built) pipelines_.keep(kernel, std::move(*built));
  }
}

vk::raii::CommandBuffer Context::record(
    const std::function<void(const vk::raii::CommandBuffer&)>& write) {
  vk::raii::CommandBuffer commands =
      std::move(device_.allocateCommandBuffers({*pool_, vk::CommandBufferLevel::ePrimary, 1})[0]);
  commands.begin({});
  write(commands);
  commands.end();
  instance_->require_silence();
  return commands;
}

void Context::submit_and_wait(const vk::raii::CommandBuffer& commands) {
  queue_.submit(vk::SubmitInfo({}, {}, *commands), *fence_);
  // The supervising process keeps the time limit.
  while (device_.waitForFences(*fence_, VK_TRUE, UINT64_MAX) == vk::Result::eTimeout) {
  }
  device_.resetFences(*fence_);
  instance_->require_silence();
}

}  // namespace gpuprim::vulkan
