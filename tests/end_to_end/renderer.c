/* A program to capture. Each frame makes some keys, sorts them in place and overwrites them, all in
 * one submission. It prints a checksum for each frame.
 *
 * Usage: renderer FOLDER_OF_SPIRV FRAMES WORD...
 * The words say how it binds its buffers, and how it misbehaves. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define MUST(call) \
  if ((call) != VK_SUCCESS) exit(9)
#define INFO(Type, TYPE, name, ...) \
  Vk##Type name = {.sType = VK_STRUCTURE_TYPE_##TYPE, __VA_ARGS__}

enum { ITEMS = 1024, ARRAYS = 6, PASSES = 5, BYTES = 4 * ITEMS };
static char** words;

static int asked(const char* word) {
  for (char** each = words; *each; ++each) {
    if (strcmp(*each, word) == 0) return 1;
  }
  return 0;
}

static VkDevice open_device(VkPhysicalDevice* physical) {
  INFO(ApplicationInfo, APPLICATION_INFO, application, .apiVersion = VK_API_VERSION_1_2);
  INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO, instance_info, .pApplicationInfo = &application);
  VkInstance instance;
  MUST(vkCreateInstance(&instance_info, NULL, &instance));
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(instance, &count, physical);
  const float priority = 1;
  const char* extension = "VK_KHR_push_descriptor";
  INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, queue, .queueCount = 1,
       .pQueuePriorities = &priority);
  INFO(PhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, features,
       .bufferDeviceAddress = VK_TRUE, .timelineSemaphore = VK_TRUE);
  INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, info, .pNext = &features, .queueCreateInfoCount = 1,
       .pQueueCreateInfos = &queue, .enabledExtensionCount = 1,
       .ppEnabledExtensionNames = &extension);
  VkDevice device;
  MUST(vkCreateDevice(*physical, &info, NULL, &device));
  return device;
}

/* All the arrays lie in one buffer, which may not be copied from. */
static VkBuffer make_buffer(VkPhysicalDevice physical, VkDevice device, void** mapped) {
  INFO(BufferCreateInfo, BUFFER_CREATE_INFO, info, .size = ARRAYS * BYTES,
       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  VkBuffer buffer;
  MUST(vkCreateBuffer(device, &info, NULL, &buffer));
  VkPhysicalDeviceMemoryProperties offered;
  vkGetPhysicalDeviceMemoryProperties(physical, &offered);
  uint32_t type = 0;
  while (!(offered.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) ++type;
  INFO(MemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, flags,
       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
  INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, allocation, .pNext = &flags,
       .allocationSize = info.size, .memoryTypeIndex = type);
  VkDeviceMemory memory;
  MUST(vkAllocateMemory(device, &allocation, NULL, &memory));
  MUST(vkBindBufferMemory(device, buffer, memory, 0));
  MUST(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, mapped));
  memset(*mapped, 0x55, ARRAYS * BYTES);
  return buffer;
}

static VkPipeline make_pipeline(VkDevice device, VkPipelineLayout layout, const char* folder,
                                int pass) {
  static uint32_t code[4096];
  char path[4096];
  snprintf(path, sizeof path, "%s/%d.spv", folder, pass);
  FILE* file = fopen(path, "rb");
  INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, module_info,
       .codeSize = fread(code, 1, sizeof code, file), .pCode = code);
  fclose(file);
  const uint32_t items = ITEMS;
  const VkSpecializationMapEntry entry = {7, 0, 4};
  const VkSpecializationInfo constants = {1, &entry, 4, &items};
  INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, stage,
       .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main", .pSpecializationInfo = &constants);
  MUST(vkCreateShaderModule(device, &module_info, NULL, &stage.module));
  INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, info, .stage = stage,
       .layout = layout, .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
  VkPipeline pipeline;
  MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  vkDestroyShaderModule(device, stage.module, NULL);
  return pipeline;
}

static VkCommandBuffer go_on(VkCommandBuffer full, VkCommandBuffer next) {
  INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, begin, .pNext = NULL);
  MUST(vkEndCommandBuffer(full));
  MUST(vkBeginCommandBuffer(next, &begin));
  return next;
}

int main(int argc, char** argv) {
  if (argc < 3) return 9;
  words = argv + 3;
  VkPhysicalDevice physical;
  const VkDevice device = open_device(&physical);
  void* mapped;
  const VkBuffer buffer = make_buffer(physical, device, &mapped);
  INFO(BufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, address_info, .buffer = buffer);

  const VkDescriptorType type = asked("dynamic") ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
                                                 : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorSetLayoutBinding bindings[ARRAYS];
  VkDescriptorBufferInfo ranges[ARRAYS];
  uint32_t offsets[ARRAYS];
  VkDeviceAddress addresses[ARRAYS];
  for (uint32_t i = 0; i < ARRAYS; ++i) {
    offsets[i] = i * BYTES;
    addresses[i] = vkGetBufferDeviceAddress(device, &address_info) + offsets[i];
    bindings[i] = (VkDescriptorSetLayoutBinding){i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    ranges[i] = (VkDescriptorBufferInfo){buffer, asked("dynamic") ? 0 : offsets[i], BYTES};
  }
  if (asked("small-count")) ranges[0].range = 8;
  INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, set_info,
       .flags = asked("push") ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0,
       .bindingCount = ARRAYS, .pBindings = bindings);
  VkDescriptorSetLayout set_layout;
  MUST(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
  const VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof addresses + 4};
  INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, layout_info, .setLayoutCount = 1,
       .pSetLayouts = &set_layout, .pushConstantRangeCount = 1, .pPushConstantRanges = &pushed);
  VkPipelineLayout layout;
  MUST(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
  VkPipeline pipelines[PASSES];
  for (int pass = 0; pass < PASSES; ++pass) pipelines[pass] = make_pipeline(device, layout, argv[1], pass);

  INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, write, .descriptorCount = 1,
       .descriptorType = type, .pBufferInfo = ranges);
  if (!asked("push")) {
    const VkDescriptorPoolSize size = {type, ARRAYS};
    INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, pool_info, .maxSets = 1,
         .poolSizeCount = 1, .pPoolSizes = &size);
    INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, info, .descriptorSetCount = 1,
         .pSetLayouts = &set_layout);
    MUST(vkCreateDescriptorPool(device, &pool_info, NULL, &info.descriptorPool));
    MUST(vkAllocateDescriptorSets(device, &info, &write.dstSet));
  }
  VkWriteDescriptorSet writes[ARRAYS];
  VkDescriptorUpdateTemplateEntry entries[ARRAYS];
  for (uint32_t i = 0; i < ARRAYS; ++i) {
    writes[i] = write;
    writes[i].dstBinding = i;
    writes[i].pBufferInfo = ranges + i;
    entries[i] = (VkDescriptorUpdateTemplateEntry){i, 0, 1, type, i * sizeof *ranges, 0};
  }
  if (asked("template")) {
    INFO(DescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, info,
         .descriptorUpdateEntryCount = ARRAYS, .pDescriptorUpdateEntries = entries,
         .descriptorSetLayout = set_layout);
    VkDescriptorUpdateTemplate update;
    MUST(vkCreateDescriptorUpdateTemplate(device, &info, NULL, &update));
    vkUpdateDescriptorSetWithTemplate(device, write.dstSet, update, ranges);
  } else if (!asked("push")) {
    vkUpdateDescriptorSets(device, ARRAYS, writes, 0, NULL);
  }

  INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, pool_info,
       .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
  INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, info, .commandBufferCount = 1);
  MUST(vkCreateCommandPool(device, &pool_info, NULL, &info.commandPool));
  VkCommandBuffer primary, commands;
  MUST(vkAllocateCommandBuffers(device, &info, &primary));
  commands = primary;
  /* One barrier may have a command buffer of its own, or a semaphore may take its place. */
  VkCommandBuffer parts[3] = {primary};
  for (int i = 1; i < 3; ++i) MUST(vkAllocateCommandBuffers(device, &info, parts + i));
  info.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  if (asked("secondary")) MUST(vkAllocateCommandBuffers(device, &info, &commands));
  INFO(SemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, timeline,
       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE);
  INFO(SemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, semaphore_info, .pNext = &timeline);
  VkSemaphore semaphore;
  MUST(vkCreateSemaphore(device, &semaphore_info, NULL, &semaphore));
  VkSemaphore between;
  semaphore_info.pNext = NULL;
  MUST(vkCreateSemaphore(device, &semaphore_info, NULL, &between));
  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);

  for (uint32_t frame = 0; frame < (uint32_t)atoi(argv[2]); ++frame) {
    /* A still scene submits its first command buffer again. */
    if (frame == 0 || !asked("still")) {
      INFO(CommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, inherited, .pNext = NULL);
      INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, begin, .pInheritanceInfo = &inherited);
      MUST(vkBeginCommandBuffer(commands, &begin));
      VkCommandBuffer into = commands;
      const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
      for (int pass = 0; pass < PASSES; ++pass) {
        if (asked("push")) {
          ((PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR"))(
              into, compute, layout, 0, ARRAYS, writes);
        } else {
          vkCmdBindDescriptorSets(into, compute, layout, 0, 1, &write.dstSet,
                                  asked("dynamic") ? ARRAYS : 0, offsets);
        }
        vkCmdPushConstants(into, layout, pushed.stageFlags, 0, sizeof addresses, addresses);
        vkCmdPushConstants(into, layout, pushed.stageFlags, sizeof addresses, 4, &frame);
        vkCmdBindPipeline(into, compute, pipelines[pass]);
        if (pass == 3 && asked("base-in-sort")) {
          vkCmdDispatch(into, 1, 1, 1);
          vkCmdDispatchBase(into, 1, 0, 0, ITEMS / 64 - 1, 1, 1);
        } else if (pass == 2 || pass == 3) {
          vkCmdDispatchIndirect(into, buffer, BYTES);
        } else if (pass == 4 && asked("base-after-sort")) {
          vkCmdDispatchBase(into, 1, 0, 0, ITEMS / 64 - 1, 1, 1);
        } else {
          vkCmdDispatch(into, pass == 1 ? 1 : ITEMS / 64, 1, 1);
        }
        INFO(MemoryBarrier, MEMORY_BARRIER, barrier, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
        const int is_cut = pass == 2 && (asked("apart") || asked("signalled"));
        if (is_cut) into = go_on(into, parts[1]);
        vkCmdPipelineBarrier(into, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                             &barrier, 0, NULL, 0, NULL);
        if (is_cut) into = go_on(into, parts[2]);
      }
      if (commands != primary) {
        MUST(vkEndCommandBuffer(commands));
        MUST(vkBeginCommandBuffer(primary, &begin));
        vkCmdExecuteCommands(primary, 1, &commands);
        into = primary;
      }
      MUST(vkEndCommandBuffer(into));
    }
    /* The work waits for a signal that comes only after the submission has returned. */
    const uint64_t value = frame + 1;
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    INFO(TimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO, values,
         .waitSemaphoreValueCount = 1, .pWaitSemaphoreValues = &value);
    INFO(SubmitInfo, SUBMIT_INFO, submit, .pNext = &values, .waitSemaphoreCount = 1,
         .pWaitSemaphores = &semaphore, .pWaitDstStageMask = &stages,
         .commandBufferCount = asked("apart") ? 3 : 1, .pCommandBuffers = parts,
         .signalSemaphoreCount = asked("signalled") ? 1 : 0, .pSignalSemaphores = &between);
    INFO(SubmitInfo, SUBMIT_INFO, rest, .waitSemaphoreCount = 1, .pWaitSemaphores = &between,
         .pWaitDstStageMask = &stages, .commandBufferCount = 1, .pCommandBuffers = parts + 2);
    INFO(SemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, signal, .semaphore = semaphore, .value = value);
    /* A wait for a binary semaphore may not depend on a later signal. */
    if (asked("signalled")) MUST(vkSignalSemaphore(device, &signal));
    const VkSubmitInfo batches[] = {submit, rest};
    MUST(vkQueueSubmit(queue, asked("signalled") ? 2 : 1, batches, VK_NULL_HANDLE));
    if (!asked("signalled")) MUST(vkSignalSemaphore(device, &signal));
    MUST(vkQueueWaitIdle(queue));
    uint32_t checksum = 0;
    for (int i = 0; i < ITEMS; ++i) checksum = checksum * 31 + ((uint32_t*)mapped)[2 * ITEMS + i];
    printf("frame %u: %08x\n", frame, checksum);
    fflush(stdout);
  }
  if (asked("crash")) abort();
  if (asked("wait")) pause();
  return 0;
}
