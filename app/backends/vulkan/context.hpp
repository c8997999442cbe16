#pragma once

#include <functional>
#include <memory>

#include "backends/backend.hpp"
#include "backends/vulkan/instance.hpp"
#include "backends/vulkan/timestamps.hpp"
#include "base/recent.hpp"
#include "shaders/reflection.hpp"

namespace gpuprim::vulkan {

struct Allocation : Memory {
  vk::raii::DeviceMemory memory{nullptr};
  vk::raii::Buffer buffer{nullptr};
  vk::DeviceAddress address = 0;
  /// Set if the host can reach it.
  void* mapped = nullptr;

  static const Allocation& of(Region region) {
    return static_cast<const Allocation&>(*region.memory);
  }
};

struct Pipeline {
  /// Empty for a built-in kernel, which takes addresses.
  ShaderInterface shader;
  vk::raii::DescriptorSetLayout set_layout{nullptr};
  vk::raii::PipelineLayout layout{nullptr};
  vk::raii::Pipeline pipeline{nullptr};
  std::optional<std::uint32_t> registers;
  /// Under `--sanitize`: why the layer cannot look for races in it, if it cannot.
  std::string race_blind_spot;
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

  std::unique_ptr<Allocation> allocate(std::uint64_t bytes, bool for_host) const;
  /// Hold it for as long as any command buffer that binds it.
  std::shared_ptr<const Pipeline> pipeline(const Kernel& kernel);
  void build_in_parallel(const std::vector<Kernel>& kernels);

  vk::raii::CommandBuffer record(const std::function<void(const vk::raii::CommandBuffer&)>& write);
  void submit_and_wait(const vk::raii::CommandBuffer& commands);

 private:
  Pipeline build(const Kernel& kernel) const;
  void examine(const Spirv& code, const Kernel& kernel, Pipeline& built) const;

  std::shared_ptr<VulkanInstance> instance_;
  Device description_;
  VulkanOptions options_;
  const vk::raii::PhysicalDevice* gpu_;
  std::uint32_t family_;
  bool has_statistics_;
  vk::raii::Device device_;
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
