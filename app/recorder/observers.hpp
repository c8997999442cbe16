#pragma once

// What the layer notes at each call of the program. An observer takes the Device, or for a command
// the Recording, and then the call's arguments after the first.

#include "device.hpp"

namespace gpuprim::recorder {

using Allocator = const VkAllocationCallbacks*;

/// The arguments of Vulkan 1.4's commands, which Debian 12's headers lack.
struct BindSetsInfo {
  VkBaseInStructure base;
  VkShaderStageFlags stages;
  VkPipelineLayout layout;
  std::uint32_t first;
  std::uint32_t count;
  const VkDescriptorSet* sets;
  std::uint32_t offset_count;
  const std::uint32_t* offsets;
};
struct PushConstantsInfo {
  VkBaseInStructure base;
  VkPipelineLayout layout;
  VkShaderStageFlags stages;
  std::uint32_t offset;
  std::uint32_t bytes;
  const void* values;
};
struct PushSetInfo {
  VkBaseInStructure base;
  VkShaderStageFlags stages;
  VkPipelineLayout layout;
  std::uint32_t set;
  std::uint32_t count;
  const VkWriteDescriptorSet* writes;
};
struct PushTemplateInfo {
  VkBaseInStructure base;
  VkDescriptorUpdateTemplate update;
  VkPipelineLayout layout;
  std::uint32_t set;
  const void* data;
};

inline void on_buffer(Device& device, const VkBufferCreateInfo* info, Allocator /*allocator*/,
                      VkBuffer* buffer) {
  device.objects.buffers[*buffer] =
      std::make_shared<Buffer>(Buffer{*buffer, info->size, ++device.objects.last_id});
}
inline void on_buffer_gone(Device& device, VkBuffer buffer, Allocator /*allocator*/) {
  device.objects.buffers.erase(buffer);
  std::erase_if(device.objects.addresses, [](const auto& each) { return each.second.expired(); });
}
inline void on_memory_gone(Device& device, VkDeviceMemory memory, Allocator /*allocator*/) {
  device.objects.memories.erase(memory);
}
inline void on_bind(Device& device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  device.objects.bind(buffer, memory, offset);
}
inline void on_binds(Device& device, std::uint32_t count, const VkBindBufferMemoryInfo* infos) {
  for (const auto& info : std::span(infos, count))
    device.objects.bind(info.buffer, info.memory, info.memoryOffset);
}

inline void on_module(Device& device, const VkShaderModuleCreateInfo* info, Allocator /*allocator*/,
                      VkShaderModule* module) {
  device.objects.modules[*module] = std::make_shared<Module>(*info);
}
inline void on_module_gone(Device& device, VkShaderModule module, Allocator /*allocator*/) {
  device.objects.modules.erase(module);
}
inline void on_pipelines(Device& device, VkPipelineCache /*cache*/, std::uint32_t count,
                         const VkComputePipelineCreateInfo* infos, Allocator /*allocator*/,
                         VkPipeline* pipelines) {
  for (std::uint32_t i = 0; i < count; ++i) device.objects.add_pipeline(pipelines[i], infos[i]);
}
inline void on_pipeline_gone(Device& device, VkPipeline pipeline, Allocator /*allocator*/) {
  device.objects.pipelines.erase(pipeline);
}

inline void on_set_layout(Device& device, const VkDescriptorSetLayoutCreateInfo* info,
                          Allocator /*allocator*/, VkDescriptorSetLayout* handle) {
  SetLayout& layout = device.objects.set_layouts[*handle] = {};
  for (const auto& each : std::span(info->pBindings, info->bindingCount)) {
    if (each.descriptorCount != 0)
      layout.bindings[each.binding] = {each.descriptorType, each.descriptorCount};
  }
}
inline void on_pipeline_layout(Device& device, const VkPipelineLayoutCreateInfo* info,
                               Allocator /*allocator*/, VkPipelineLayout* handle) {
  PipelineLayout& layout = device.objects.pipeline_layouts[*handle] = {};
  for (VkDescriptorSetLayout set : std::span(info->pSetLayouts, info->setLayoutCount))
    layout.sets.push_back(device.objects.set_layouts[set]);
  for (const auto& range : std::span(info->pPushConstantRanges, info->pushConstantRangeCount)) {
    if ((range.stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) != 0)
      layout.push_bytes = range.offset + range.size;
  }
}
inline void on_sets(Device& device, const VkDescriptorSetAllocateInfo* info,
                    VkDescriptorSet* sets) {
  for (std::uint32_t i = 0; i < info->descriptorSetCount; ++i) {
    device.objects.sets[sets[i]] = std::make_shared<DescriptorSet>(
        DescriptorSet{device.objects.set_layouts[info->pSetLayouts[i]]});
  }
}
inline void on_set_updates(Device& device, std::uint32_t write_count,
                           const VkWriteDescriptorSet* writes, std::uint32_t copy_count,
                           const VkCopyDescriptorSet* copies) {
  Objects& objects = device.objects;
  for (const auto& write : std::span(writes, write_count)) {
    if (objects.sets.contains(write.dstSet)) objects.write(*objects.sets.at(write.dstSet), write);
  }
  for (const auto& copy : std::span(copies, copy_count)) objects.copy(copy);
}
inline void on_template(Device& device, const VkDescriptorUpdateTemplateCreateInfo* info,
                        Allocator /*allocator*/, VkDescriptorUpdateTemplate* handle) {
  const bool is_for_graphics =
      info->templateType != VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET &&
      info->pipelineBindPoint != VK_PIPELINE_BIND_POINT_COMPUTE;
  const std::span entries(info->pDescriptorUpdateEntries,
                          is_for_graphics ? 0 : info->descriptorUpdateEntryCount);
  device.objects.templates[*handle] = {entries.begin(), entries.end()};
}
inline void on_template_update(Device& device, VkDescriptorSet set,
                               VkDescriptorUpdateTemplate update, const void* data) {
  Objects& objects = device.objects;
  if (objects.sets.contains(set))
    objects.write(*objects.sets.at(set), objects.templates[update], data);
}

inline void on_command_buffers(Device& device, const VkCommandBufferAllocateInfo* info,
                               VkCommandBuffer* all) {
  for (VkCommandBuffer commands : std::span(all, info->commandBufferCount)) {
    device.command_buffers[commands] = {info->commandPool,
                                        info->level == VK_COMMAND_BUFFER_LEVEL_PRIMARY};
  }
}
inline void on_command_buffers_gone(Device& device, VkCommandPool /*pool*/, std::uint32_t count,
                                    const VkCommandBuffer* all) {
  for (VkCommandBuffer commands : std::span(all, count)) device.command_buffers.erase(commands);
}
inline void on_pool_reset(Device& device, VkCommandPool pool, VkCommandPoolResetFlags /*flags*/) {
  for (auto& [handle, commands] : device.command_buffers) {
    if (commands.pool == pool) commands.recording.reset();
  }
}
inline void on_pool_gone(Device& device, VkCommandPool pool, Allocator /*allocator*/) {
  std::erase_if(device.command_buffers, [&](const auto& each) { return each.second.pool == pool; });
}

inline void on_submit(Device& device, std::uint32_t count, const VkSubmitInfo* infos,
                      VkFence /*fence*/) {
  std::vector<VkCommandBuffer> all;
  for (const auto& info : std::span(infos, count)) {
    if (info.waitSemaphoreCount != 0 && !all.empty()) all.push_back(VK_NULL_HANDLE);
    all.insert(all.end(), info.pCommandBuffers, info.pCommandBuffers + info.commandBufferCount);
  }
  device.submit(all);
}
inline void on_submit2(Device& device, std::uint32_t count, const VkSubmitInfo2* infos,
                       VkFence /*fence*/) {
  std::vector<VkCommandBuffer> all;
  for (const auto& info : std::span(infos, count)) {
    if (info.waitSemaphoreInfoCount != 0 && !all.empty()) all.push_back(VK_NULL_HANDLE);
    for (const auto& each : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
      all.push_back(each.commandBuffer);
  }
  device.submit(all);
}

inline void on_bind_pipeline(Recording& recording, VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  const auto& known = recording.device().objects.pipelines;
  recording.bind_pipeline(known.contains(pipeline) ? known.at(pipeline) : nullptr);
}
inline void on_bind_shaders(Recording& recording, std::uint32_t count,
                            const VkShaderStageFlagBits* stages, const void* /*shaders*/) {
  if (std::count(stages, stages + count, VK_SHADER_STAGE_COMPUTE_BIT) != 0)
    recording.bind_pipeline(nullptr);
}
inline void on_bind_sets(Recording& recording, VkPipelineBindPoint point,
                         VkPipelineLayout /*layout*/, std::uint32_t first, std::uint32_t count,
                         const VkDescriptorSet* sets, std::uint32_t offset_count,
                         const std::uint32_t* offsets) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
    recording.bind_sets(first, {sets, count}, {offsets, offset_count});
}
inline void on_bind_sets2(Recording& recording, const BindSetsInfo* info) {
  if ((info->stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0)
    recording.bind_sets(info->first, {info->sets, info->count},
                        {info->offsets, info->offset_count});
}
inline void on_push_set(Recording& recording, VkPipelineBindPoint point, VkPipelineLayout layout,
                        std::uint32_t set, std::uint32_t count,
                        const VkWriteDescriptorSet* writes) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  for (const auto& write : std::span(writes, count))
    recording.device().objects.write(recording.pushed_set(layout, set), write);
}
inline void on_push_set2(Recording& recording, const PushSetInfo* info) {
  if ((info->stages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) return;
  on_push_set(recording, VK_PIPELINE_BIND_POINT_COMPUTE, info->layout, info->set, info->count,
              info->writes);
}
inline void on_push_template(Recording& recording, VkDescriptorUpdateTemplate update,
                             VkPipelineLayout layout, std::uint32_t set, const void* data) {
  Objects& objects = recording.device().objects;
  if (!objects.templates[update].empty())
    objects.write(recording.pushed_set(layout, set), objects.templates[update], data);
}
inline void on_push_template2(Recording& recording, const PushTemplateInfo* info) {
  on_push_template(recording, info->update, info->layout, info->set, info->data);
}
inline void on_push_constants(Recording& recording, VkPipelineLayout /*layout*/,
                              VkShaderStageFlags stages, std::uint32_t offset, std::uint32_t bytes,
                              const void* values) {
  if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0) recording.push_constants(offset, bytes, values);
}
inline void on_push_constants2(Recording& recording, const PushConstantsInfo* info) {
  on_push_constants(recording, info->layout, info->stages, info->offset, info->bytes, info->values);
}

inline void on_dispatch(Recording& recording, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  recording.dispatch({x, y, z});
}
inline void on_dispatch_base(Recording& recording, std::uint32_t base_x, std::uint32_t base_y,
                             std::uint32_t base_z, std::uint32_t x, std::uint32_t y,
                             std::uint32_t z) {
  recording.dispatch({x, y, z}, (base_x | base_y | base_z) != 0);
}
inline void on_copy(Recording& recording, VkBuffer from, VkBuffer to, std::uint32_t count,
                    const VkBufferCopy* regions) {
  for (const auto& region : std::span(regions, count)) recording.copy(from, to, region);
}
inline void on_copy2(Recording& recording, const VkCopyBufferInfo2* info) {
  for (const auto& each : std::span(info->pRegions, info->regionCount))
    recording.copy(info->srcBuffer, info->dstBuffer, {each.srcOffset, each.dstOffset, each.size});
}
inline void on_barrier(Recording& recording, VkPipelineStageFlags /*earlier*/,
                       VkPipelineStageFlags later, VkDependencyFlags /*flags*/,
                       std::uint32_t /*count*/, const VkMemoryBarrier* /*memory*/,
                       std::uint32_t /*count*/, const VkBufferMemoryBarrier* /*buffers*/,
                       std::uint32_t /*count*/, const VkImageMemoryBarrier* /*images*/) {
  recording.barrier(later);
}
inline void on_barrier2(Recording& recording, const VkDependencyInfo* info) {
  std::uint64_t later = 0;
  for (const auto& each : std::span(info->pMemoryBarriers, info->memoryBarrierCount))
    later |= each.dstStageMask;
  for (const auto& each : std::span(info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount))
    later |= each.dstStageMask;
  recording.barrier(later);
}
inline void on_events(Recording& recording) {
  recording.barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}
inline void on_execute(Recording& recording, std::uint32_t count, const VkCommandBuffer* all) {
  for (VkCommandBuffer commands : std::span(all, count))
    recording.execute(recording.device().command_buffers[commands].recording);
}

}  // namespace gpuprim::recorder
