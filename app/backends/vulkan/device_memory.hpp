#pragma once

#include <memory>
#include <vulkan/vulkan_raii.hpp>

#include "backends/backend.hpp"
#include "plan/device.hpp"

namespace gpuprim::vulkan {

struct Allocation : Memory {
  /// Counts its bytes as taken from the heap, for as long as it lives.
  std::shared_ptr<void> share_of_heap;
  vk::raii::DeviceMemory memory{nullptr};
  vk::raii::Buffer buffer{nullptr};
  vk::DeviceAddress address = 0;
  /// Set if the host can reach it.
  void* mapped = nullptr;

  static const Allocation& of(Region region) {
    return static_cast<const Allocation&>(*region.memory);
  }
};

/// Makes buffers, each in memory of its own. Some drivers put what does not fit their heap in the
/// host's memory, where a case would be timed over the bus, so it keeps to the heap itself.
class Allocator {
 public:
  /// `has_budget` is whether VK_EXT_memory_budget is enabled.
  Allocator(const vk::raii::PhysicalDevice& gpu, const vk::raii::Device& device,
            const Device& description, bool has_budget)
      : gpu_(&gpu), device_(&device), description_(&description), has_budget_(has_budget) {}

  /// Throws Unsupported, with the limit named, if there is no room.
  std::unique_ptr<Allocation> allocate(std::uint64_t bytes, bool for_host) const;

 private:
  std::uint32_t memory_type(std::uint32_t allowed, bool for_host) const;
  std::shared_ptr<void> take_from_heap(std::uint32_t type, std::uint64_t bytes) const;

  const vk::raii::PhysicalDevice* gpu_;
  const vk::raii::Device* device_;
  const Device* description_;
  bool has_budget_;
  std::shared_ptr<std::uint64_t> taken_ = std::make_shared<std::uint64_t>(0);
};

}  // namespace gpuprim::vulkan
