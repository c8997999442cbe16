#pragma once

#include "backends/vulkan/context.hpp"

namespace gpuprim::vulkan {

std::unique_ptr<Program> bind_program(Context& context, const Plan& plan,
                                      const std::vector<Region>& buffers);

/// `flags` is host memory for the mismatch flag and, after it, a word that nothing reads.
std::unique_ptr<Recording> record_sample(Context& context, const Sample& sample,
                                         const Allocation& flags);

/// Orders everything before it ahead of everything after it, the host's reads included.
void full_barrier(const vk::raii::CommandBuffer& commands);
void copy_region(const vk::raii::CommandBuffer& commands, Region from, Region to);

}  // namespace gpuprim::vulkan
