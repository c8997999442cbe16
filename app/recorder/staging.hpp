#pragma once

#include "operation.hpp"

namespace gpuprim::recorder {

class Device;

/// The host memory into which one command buffer copies its snapshots.
class Staging {
 public:
  Staging(Device& device, VkCommandBuffer commands) : device_(&device), commands_(commands) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Records a copy of what the use watches. Its `bytes` are null if there is no room.
  Snapshot take(const Use& use);
  /// Makes later commands, and the host, wait for the copies so far.
  void finish();

  std::uint64_t bytes() const { return bytes_; }

 private:
  struct Block {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    std::byte* mapped = nullptr;
    std::uint64_t size = 0;
    std::uint64_t used = 0;
  };

  bool add_block(std::uint64_t size);

  Device* device_;
  VkCommandBuffer commands_;
  std::vector<Block> blocks_;
  std::uint64_t bytes_ = 0;
  bool is_copying_ = false;
};

}  // namespace gpuprim::recorder
