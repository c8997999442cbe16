#include "backends/vulkan/context.hpp"

#include <set>

#include "backends/vulkan/driver_notes.hpp"
#include "backends/vulkan/statistics.hpp"
#include "backends/vulkan/validation.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "shaders/compiler.hpp"
#include "shaders/loop_probe.hpp"

namespace gpuprim::vulkan {
namespace {

constexpr const char* statistics_extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;

vk::raii::Device create_device(const vk::raii::PhysicalDevice& gpu, std::uint32_t family,
                               const Features& features) {
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, family, 1, &priority);
  return {gpu,
          vk::DeviceCreateInfo({}, queue, {}, features.extensions(), nullptr, &features.chain())};
}

/// Throws Unsupported for a workgroup that is too large, and says whether to pin its subgroup size.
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
      kernel.pinned_subgroup != device.subgroup.reported) {
    throw Unsupported("the device pins subgroup {} for up to {} threads, and {} has {}",
                      kernel.pinned_subgroup, most_pinned, kernel.path, threads);
  }
  return threads <= most_pinned;
}

Occupancy occupancy_of(const vk::raii::Device& device, vk::Pipeline pipeline) {
  Occupancy occupancy;
  for (const auto& statistic : device.getPipelineExecutableStatisticsKHR({pipeline, 0})) {
    if (statistic.format == vk::PipelineExecutableStatisticFormatKHR::eUint64 ||
        statistic.format == vk::PipelineExecutableStatisticFormatKHR::eInt64)
      take_statistic(occupancy, statistic.name.data(), statistic.value.u64);
  }
  return occupancy;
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
      features_(*gpu_, options_.is_robust),
      device_(create_device(*gpu_, family_, features_)),
      allocator_(*gpu_, device_, description_, features_.has_extension("VK_EXT_memory_budget")),
      queue_(device_, family_, 0),
      pool_(device_, {{}, family_}),
      fence_(device_, vk::FenceCreateInfo()),
      pipelines_(pipelines_to_keep(description_)) {}

TimestampScale Context::timestamp_scale() const {
  return {gpu_->getQueueFamilyProperties()[family_].timestampValidBits,
          gpu_->getProperties().limits.timestampPeriod};
}

void Context::require_supported(const ModuleFacts& facts, const Kernel& kernel) const {
  if (const std::string missing = features_.first_missing(facts); !missing.empty())
    throw Unsupported("{} needs {}, which the device lacks", kernel.path, missing);
  require_room(facts, kernel, description_.limits);
}

void Context::add_layouts(Pipeline& built, const Kernel& kernel) const {
  const std::uint32_t limit = gpu_->getProperties().limits.maxBoundDescriptorSets;
  std::vector<std::vector<vk::DescriptorSetLayoutBinding>> sets;
  for (const auto& [place, descriptor] : built.shader.descriptors) {
    if (place.set >= limit)
      throw Unsupported("{} uses set {}, and the device binds only {} sets", kernel.path, place.set,
                        limit);
    sets.resize(place.set + 1);
    sets.back().emplace_back(place.binding, descriptor_type(descriptor), 1,
                             vk::ShaderStageFlagBits::eCompute);
  }
  for (const auto& bindings : sets)
    built.set_layouts.push_back(device_.createDescriptorSetLayout({{}, bindings}));
  const vk::PushConstantRange range(vk::ShaderStageFlagBits::eCompute, 0, push_constant_bytes);
  const std::vector<vk::DescriptorSetLayout> handles = built.set_layout_handles();
  built.layout = device_.createPipelineLayout({{}, handles, range});
}

Pipeline Context::build(const Kernel& kernel, vk::PipelineCreateFlags flags) const {
  Spirv code =
      compile_kernel(kernel, settings_for(description_, options_.kernel_dir, options_.compilers));
  if (kernel.loop_probe) code = with_loop_probe(code, *kernel.loop_probe);
  Pipeline built;
  if (kernel.user || kernel.has_descriptors) built.shader = reflect(code, kernel);
  const ModuleFacts facts = facts_of(code, kernel);
  require_supported(facts, kernel);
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
  if (check_workgroup(facts.workgroup, kernel, description_)) stage.setPNext(&size);
  // Without this flag a driver may run fewer lanes than its subgroups have, as Intel's does.
  if (kernel.full_subgroup != 0 && facts.workgroup[0] % kernel.full_subgroup == 0 &&
      features_.can_require_full_subgroups())
    stage.setFlags(vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups);
  add_layouts(built, kernel);
  vk::ComputePipelineCreateInfo info(flags, stage, *built.layout);
  const bool has_statistics = features_.has_extension(statistics_extension);
  if (has_statistics) info.flags |= vk::PipelineCreateFlagBits::eCaptureStatisticsKHR;
  built.pipeline = device_.createComputePipeline(nullptr, info);
  if (has_statistics) built.occupancy = occupancy_of(device_, *built.pipeline);
  return built;
}

std::string Context::driver_notes(const Kernel& kernel) const {
  if (!features_.has_extension(statistics_extension)) return "";
  const Pipeline built =
      build(kernel, vk::PipelineCreateFlagBits::eCaptureInternalRepresentationsKHR);
  return statistics_text(device_, *built.pipeline) + representations_text(device_, *built.pipeline);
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

vk::raii::CommandBuffer Context::begin_commands() const {
  vk::raii::CommandBuffer commands =
      std::move(device_.allocateCommandBuffers({*pool_, vk::CommandBufferLevel::ePrimary, 1})[0]);
  commands.begin({});
  return commands;
}

void Context::end_commands(const vk::raii::CommandBuffer& commands) const {
  commands.end();
  instance_->require_silence();
}

void Context::submit_and_wait(std::span<const vk::raii::CommandBuffer> parts) {
  for (const vk::raii::CommandBuffer& part : parts)
    queue_.submit(vk::SubmitInfo({}, {}, *part), &part == &parts.back() ? *fence_ : vk::Fence());
  // The supervising process keeps the time limit.
  while (device_.waitForFences(*fence_, VK_TRUE, UINT64_MAX) == vk::Result::eTimeout) {
  }
  device_.resetFences(*fence_);
  instance_->require_silence();
}

}  // namespace gpuprim::vulkan
