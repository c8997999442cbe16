#pragma once

#include "backends/tally.hpp"
#include "backends/vulkan/context.hpp"

namespace gpuprim::vulkan {

std::unique_ptr<Program> bind_program(Context& context, const Plan& plan,
                                      const std::vector<Region>& buffers);

/// The memory through which samples prove that they ran.
struct Evidence {
  explicit Evidence(const Context& context);

  /// On the host.
  std::unique_ptr<Allocation> mailbox;
  /// On the device: a Tally, and then a word that nothing reads.
  std::unique_ptr<Allocation> tally;
};

std::unique_ptr<Recording> record_sample(Context& context, const Sample& sample,
                                         const Evidence& evidence);

/// Orders everything before it ahead of everything after it, the host's reads included.
void full_barrier(const vk::raii::CommandBuffer& commands);
void copy_region(const vk::raii::CommandBuffer& commands, Region from, Region to);

}  // namespace gpuprim::vulkan
