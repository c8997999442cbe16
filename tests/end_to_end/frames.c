/* Records a sort many times in one command buffer, as a renderer does from frame to frame. It enables
 * only what the header's contract lists, and has only the barriers that the contract asks for. */
#include <vulkan/vulkan.h>

static VkResult create_lean_device(VkPhysicalDevice physical, VkDeviceCreateInfo info, VkDevice* device);

#define vkCreateDevice(physical, info, allocator, device) create_lean_device(physical, *(info), device)
#define main example_main
#include "example.c"
#undef main

enum { FRAMES = 12 };

static const uint32_t counts[FRAMES] = {SORT_CAPACITY, 0, 1, 4097, 3, SORT_CAPACITY + 9, 777, 777, 2, 9000, 64, 5000};

static uint32_t key_of(uint32_t index) { return (uint32_t)mixed(mixed(7, index), 0) % 3000 * 1000003u; }

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
                    VkPipelineStageFlags to, VkAccessFlags accessed) {
  const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, accessed};
  vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, NULL, 0, NULL);
}

static VkResult create_lean_device(VkPhysicalDevice physical, VkDeviceCreateInfo info,
                                                         VkDevice* device) {
  for (VkBaseOutStructure* each = (VkBaseOutStructure*)info.pNext; each; each = each->pNext) {
#define KEEP_ONLY(type, Structure, ...)                                 \
  if (each->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type)          \
    *(Structure*)each = (Structure){.sType = each->sType, .pNext = each->pNext, __VA_ARGS__};
#include "listed_features.h"
  }
  return (vkCreateDevice)(physical, &info, NULL, device);
}

static int is_sorted(const uint32_t* keys, const uint32_t* values, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    if (values[i] >= count || keys[i] != key_of(values[i])) return 0;
    if (i > 0 && (keys[i - 1] > keys[i] || (keys[i - 1] == keys[i] && values[i - 1] >= values[i]))) return 0;
  }
  return 1;
}

int main(void) {
  Gpu gpu;
  sort_kernels kernels;
  open_gpu(&gpu, 0, 0);
  const sort_create_info info = {vkGetInstanceProcAddr, gpu.instance, gpu.physical, gpu.device, NULL, VK_NULL_HANDLE, NULL};
  const char* problem = sort_create(&kernels, &info);
  require(!problem, problem);

  /* All the ranges share one buffer, at the least alignment that the contract allows. */
  const VkDeviceSize slot = (SORT_INPUT_BYTES + 255) / 256 * 256 + SORT_ALIGNMENT;
  const VkBuffer all = new_range(&gpu, (2 * FRAMES + 3) * slot + sort_scratch_size(), SORT_USAGE | SORT_SCRATCH_USAGE).buffer;
  sort_buffers buffers = {.input = {all, 0}, .input_values = {all, slot}, .count = {all, 2 * slot + 4},
                          .scratch = {all, (2 * FRAMES + 3) * slot}};
  static uint32_t keys[SORT_CAPACITY];
  for (uint32_t i = 0; i < SORT_CAPACITY; ++i) keys[i] = key_of(i);
  upload(&gpu, buffers.input, keys, sizeof(keys));
  upload_items(&gpu, buffers.input_values, SORT_CAPACITY, 4, NULL, 0);
  vkCmdFillBuffer(begin_commands(&gpu), all, buffers.scratch.offset, sort_scratch_size(), 0xDEADBEEF);
  submit_and_wait(&gpu);

  const VkCommandBuffer commands = begin_commands(&gpu);
  sort_record_setup(&kernels, commands, &buffers);
  for (uint32_t frame = 0; frame < FRAMES; ++frame) {
    buffers.output = (sort_buffer){all, (3 + 2 * frame) * slot};
    buffers.values = (sort_buffer){all, (4 + 2 * frame) * slot};
    vkCmdUpdateBuffer(commands, all, buffers.count.offset, 4, &counts[frame]);
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT | SORT_STAGES, VK_ACCESS_TRANSFER_WRITE_BIT | SORT_ACCESS, SORT_STAGES, SORT_ACCESS);
    sort_record(&kernels, commands, &buffers);
    barrier(commands, SORT_STAGES, SORT_ACCESS, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
  }
  submit_and_wait(&gpu);

  uint32_t right = 0;
  for (uint32_t frame = 0; frame < FRAMES; ++frame) {
    const uint32_t count = counts[frame] < SORT_CAPACITY ? counts[frame] : SORT_CAPACITY;
    uint32_t* sorted = download(&gpu, (sort_buffer){all, (3 + 2 * frame) * slot}, 4 * count);
    uint32_t* values = download(&gpu, (sort_buffer){all, (4 + 2 * frame) * slot}, 4 * count);
    right += is_sorted(sorted, values, count) != 0;
    free(sorted);
    free(values);
  }
  printf("%u frames are right.\n", right);
  sort_destroy(&kernels);
  close_gpu(&gpu);
  return right == FRAMES ? RIGHT : WRONG;
}
