#pragma once

#include <memory>
#include <span>

#include "backends/backend.hpp"
#include "backends/vulkan/device_memory.hpp"
#include "backends/vulkan/features.hpp"
#include "backends/vulkan/instance.hpp"
#include "backends/vulkan/timestamps.hpp"
#include "base/recent.hpp"
#include "shaders/reflection.hpp"

namespace gpuprim::vulkan {

struct Pipeline {
  /// Empty for a built-in kernel, which takes addresses.
  ShaderInterface shader;
  /// For each set up to the last that the shader uses.
  std::vector<vk::raii::DescriptorSetLayout> set_layouts;
  vk::raii::PipelineLayout layout{nullptr};
  vk::raii::Pipeline pipeline{nullptr};
  Occupancy occupancy;

  std::vector<vk::DescriptorSetLayout> set_layout_handles() const {
    std::vector<vk::DescriptorSetLayout> handles;
    handles.reserve(set_layouts.size());
    for (const vk::raii::DescriptorSetLayout& set : set_layouts) handles.push_back(*set);
    return handles;
  }
};

inline vk::DescriptorType descriptor_type(const ShaderInterface::Descriptor& descriptor) {
  return descriptor.is_uniform ? vk::DescriptorType::eUniformBuffer
                               : vk::DescriptorType::eStorageBuffer;
}

/// An open device: its memory, its pipelines and its one queue.
class Context {
 public:
  Context(std::shared_ptr<VulkanInstance> instance, Device description, VulkanOptions options);

  const Device& description() const { return description_; }
  const vk::raii::Device& device() const { return device_; }
  TimestampScale timestamp_scale() const;

  std::unique_ptr<Allocation> allocate(std::uint64_t bytes, bool for_host) const {
    return allocator_.allocate(bytes, for_host);
  }
  /// Hold it for as long as any command buffer that binds it.
  std::shared_ptr<const Pipeline> pipeline(const Kernel& kernel);
  void build_in_parallel(const std::vector<Kernel>& kernels);
  std::string driver_notes(const Kernel& kernel) const;

  vk::raii::CommandBuffer begin_commands() const;
  void end_commands(const vk::raii::CommandBuffer& commands) const;
  /// Each is a submission of its own.
  void submit_and_wait(std::span<const vk::raii::CommandBuffer> parts);

 private:
  Pipeline build(const Kernel& kernel, vk::PipelineCreateFlags flags = {}) const;
  void add_layouts(Pipeline& built, const Kernel& kernel) const;
  void require_supported(const ModuleFacts& facts, const Kernel& kernel) const;

  std::shared_ptr<VulkanInstance> instance_;
  Device description_;
  VulkanOptions options_;
  const vk::raii::PhysicalDevice* gpu_;
  std::uint32_t family_;
  Features features_;
  vk::raii::Device device_;
  Allocator allocator_;
  vk::raii::Queue queue_;
  vk::raii::CommandPool pool_;
  vk::raii::Fence fence_;
  Recent<Kernel, Pipeline> pipelines_;
};

/// Runs `function`, and turns Vulkan's exceptions into a backend's.
template <class Function>
auto translating_errors(const Function& function) {
  try {
    return function();
  } catch (const vk::DeviceLostError& error) {
    throw DeviceLost("the device was lost ({})", error.what());
  } catch (const vk::OutOfHostMemoryError&) {
    throw std::bad_alloc();
  } catch (const vk::OutOfDeviceMemoryError& error) {
    throw Unsupported("out of device memory for the driver's own use ({})", error.what());
  } catch (const vk::SystemError& error) {
    throw CaseError("{}", error.what());
  }
}

}  // namespace gpuprim::vulkan
