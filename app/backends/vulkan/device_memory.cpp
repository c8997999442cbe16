#include "backends/vulkan/device_memory.hpp"

#include "os/memory.hpp"

namespace gpuprim::vulkan {
namespace {

/// Asking for the budget can take a millisecond, which `check`'s many small buffers are spared.
constexpr std::uint64_t least_for_budget = 16 << 20;

}  // namespace

std::uint32_t Allocator::memory_type(std::uint32_t allowed, bool for_host) const {
  using enum vk::MemoryPropertyFlagBits;
  const vk::MemoryPropertyFlags needed = for_host ? eHostVisible | eHostCoherent : eDeviceLocal;
  const auto memory = gpu_->getMemoryProperties();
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

std::shared_ptr<void> Allocator::take_from_heap(std::uint32_t type, std::uint64_t bytes) const {
  const auto memory = gpu_->getMemoryProperties();
  const std::uint32_t heap = memory.memoryTypes[type].heapIndex;
  const std::uint64_t size = memory.memoryHeaps[heap].size;
  if (*taken_ + bytes > size) {
    throw Unsupported("out of device memory: needed {} more, with {} of the {} heap already taken",
                      byte_size_text(bytes), byte_size_text(*taken_), byte_size_text(size));
  }
  if (has_budget_ && bytes >= least_for_budget) {
    using Budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT;
    const auto budget =
        gpu_->getMemoryProperties2<vk::PhysicalDeviceMemoryProperties2, Budget>().get<Budget>();
    if (budget.heapUsage[heap] + bytes > budget.heapBudget[heap]) {
      throw Unsupported(
          "out of device memory: needed {} more, with {} already taken of the {} that the driver "
          "allows this process",
          byte_size_text(bytes), byte_size_text(budget.heapUsage[heap]),
          byte_size_text(budget.heapBudget[heap]));
    }
  }
  *taken_ += bytes;
  return {nullptr, [taken = taken_, bytes](void* /*nothing*/) { *taken -= bytes; }};
}

std::unique_ptr<Allocation> Allocator::allocate(std::uint64_t bytes, bool for_host) const {
  if (for_host || description_->shares_host_memory()) require_host_memory(bytes);
  using enum vk::BufferUsageFlagBits;
  auto made = std::make_unique<Allocation>();
  try {
    made->buffer = device_->createBuffer({{},
                                          std::max<std::uint64_t>(bytes, 1),
                                          eStorageBuffer | eUniformBuffer | eIndirectBuffer |
                                              eTransferSrc | eTransferDst | eShaderDeviceAddress});
    const vk::MemoryRequirements needs = made->buffer.getMemoryRequirements();
    const std::uint32_t type = memory_type(needs.memoryTypeBits, for_host);
    // A software device's heap is only a number: it takes what the host has.
    if (!for_host && !description_->is_software())
      made->share_of_heap = take_from_heap(type, needs.size);
    const vk::MemoryAllocateFlagsInfo flags(vk::MemoryAllocateFlagBits::eDeviceAddress);
    made->memory = device_->allocateMemory({needs.size, type, &flags});
    made->buffer.bindMemory(*made->memory, 0);
  } catch (const vk::OutOfDeviceMemoryError&) {
    throw Unsupported("out of device memory: needed {} more, on a device with {}",
                      byte_size_text(bytes), byte_size_text(description_->limits.memory_bytes));
  } catch (const vk::OutOfHostMemoryError&) {
    throw Unsupported("out of host memory: needed {} more", byte_size_text(bytes));
  }
  made->address = device_->getBufferAddress({*made->buffer});
  if (for_host) made->mapped = made->memory.mapMemory(0, bytes);
  return made;
}

}  // namespace gpuprim::vulkan
