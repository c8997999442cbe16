#include "staging.hpp"

#include <utility>

#include "device.hpp"

namespace gpuprim::recorder {
namespace {

/// Reading memory that the host does not cache is a hundred times slower.
std::uint32_t readable_type(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed) {
  constexpr VkMemoryPropertyFlags needed =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkMemoryPropertyFlags flags : {needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, needed}) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & flags) == flags)
        return type;
    }
  }
  return 0;  // Vulkan promises such a type for every buffer
}

}  // namespace

Staging::~Staging() {
  for (const Block& block : blocks_) {
    NEXT(*device_, vkDestroyBuffer)(device_->handle, block.buffer, nullptr);
    NEXT(*device_, vkFreeMemory)(device_->handle, block.memory, nullptr);
  }
  device_->staged_bytes -= bytes_;
}

bool Staging::add_block(std::uint64_t size) {
  Device& device = *device_;
  if (device.staged_bytes + size > device.trace.most_bytes()) return false;
  Block& block = blocks_.emplace_back();
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = size,
                                .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (NEXT(device, vkCreateBuffer)(device.handle, &info, nullptr, &block.buffer) != VK_SUCCESS)
    return false;
  VkMemoryRequirements needs;
  NEXT(device, vkGetBufferMemoryRequirements)(device.handle, block.buffer, &needs);
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                        readable_type(device.memory, needs.memoryTypeBits)};
  void* mapped = nullptr;
  if (NEXT(device, vkAllocateMemory)(device.handle, &allocation, nullptr, &block.memory) < 0 ||
      NEXT(device, vkBindBufferMemory)(device.handle, block.buffer, block.memory, 0) < 0 ||
      NEXT(device, vkMapMemory)(device.handle, block.memory, 0, VK_WHOLE_SIZE, 0, &mapped) < 0)
    return false;
  block.mapped = static_cast<std::byte*>(mapped);
  block.size = size;
  bytes_ += size;
  device.staged_bytes += size;
  return true;
}

Snapshot Staging::take(const Use& use) {
  // Blocks grow, because a device may allow only 4096 allocations.
  constexpr std::uint64_t least_block = 1 << 16;
  constexpr std::uint64_t most_spare = 1 << 24;
  constexpr std::uint64_t alignment = 16;
  const std::uint64_t size = (use.watched.bytes() + alignment - 1) / alignment * alignment;
  const auto has_room = [&](const Block& block) { return block.size - block.used >= size; };
  if (std::ranges::none_of(blocks_, has_room) &&
      !add_block(std::max(size, std::clamp(bytes_, least_block, most_spare))))
    return {};
  if (!std::exchange(is_copying_, true)) {
    const VkMemoryBarrier written{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
    NEXT(*device_, vkCmdPipelineBarrier)(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &written, 0, nullptr,
                                         0, nullptr);
  }
  Block& block = *std::ranges::find_if(blocks_, has_room);
  const VkBufferCopy region{use.watched.begin - use.buffer_start, block.used, use.watched.bytes()};
  NEXT(*device_, vkCmdCopyBuffer)(commands_, use.buffer, block.buffer, 1, &region);
  block.used += size;
  return {use.watched, block.mapped + region.dstOffset};
}

void Staging::finish() {
  if (!std::exchange(is_copying_, false)) return;
  const VkMemoryBarrier copied{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                               VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  NEXT(*device_, vkCmdPipelineBarrier)(
      commands_, VK_PIPELINE_STAGE_TRANSFER_BIT,
      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &copied, 0, nullptr, 0,
      nullptr);
}

}  // namespace gpuprim::recorder
