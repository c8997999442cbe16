#pragma once

#include <vulkan/vulkan.h>

#include <list>
#include <string_view>
#include <unordered_map>

#include "objects.hpp"
#include "recording.hpp"
#include "trace_writer.hpp"

/// The function of that name in the layers below this one.
#define NEXT(device, name) reinterpret_cast<PFN_##name>((device).next(#name))

namespace gpuprim::recorder {

/// One of the program's devices, and the work on it that is not yet in the trace.
class Device {
 public:
  Device(VkDevice own, PFN_vkGetDeviceProcAddr below,
         const VkPhysicalDeviceMemoryProperties& offered, TraceWriter writer)
      : handle(own), find(below), memory(offered), trace(std::move(writer)) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  /// A Recording frees its objects through the other members.
  ~Device() {
    pending_.clear();
    command_buffers.clear();
  }

  /// `name` must be a literal.
  PFN_vkVoidFunction next(std::string_view name);

  /// Null for a command buffer that is not being recorded into the trace.
  Recording* recording(VkCommandBuffer commands);
  void begin(VkCommandBuffer commands);
  /// Before these command buffers go to a queue. A null one stands for a wait on a semaphore.
  void submit(const std::vector<VkCommandBuffer>& all);
  /// Writes out whatever has finished. The layer never waits for work that the program would not
  /// have waited for, which might in turn be waiting for the program.
  void collect();

  VkDevice handle;
  PFN_vkGetDeviceProcAddr find;
  VkPhysicalDeviceMemoryProperties memory;
  TraceWriter trace;
  Objects objects;
  /// In the snapshots of all recordings.
  std::uint64_t staged_bytes = 0;

  struct Commands {
    VkCommandPool pool = VK_NULL_HANDLE;
    bool is_primary = true;
    std::shared_ptr<Recording> recording;
  };
  std::unordered_map<VkCommandBuffer, Commands> command_buffers;

 private:
  struct Pending {
    std::uint64_t submission;
    std::shared_ptr<Recording> recording;
    bool is_wanted;
  };

  bool is_pending(const Recording* recording) const;
  /// A command buffer for simultaneous use would overwrite the snapshots of its last run. False if
  /// that run does not end soon.
  bool wait_for(const Recording* work, std::uint64_t submission);

  std::unordered_map<std::string_view, PFN_vkVoidFunction> functions_;
  std::list<Pending> pending_;
  std::uint64_t submissions_ = 0;
};

}  // namespace gpuprim::recorder
