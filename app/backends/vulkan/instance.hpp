#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>
#include <vulkan/vulkan_raii.hpp>

#include "backends/vulkan/vulkan.hpp"

namespace gpuprim {

struct VulkanInstance {
  explicit VulkanInstance(const VulkanOptions& options);

  /// Throws CaseError with the validation layer's first message since the last call, if any.
  void require_silence();

  std::mutex mutex;
  std::string first_message;
  vk::raii::Context context;
  vk::raii::Instance instance;
  std::optional<vk::raii::DebugUtilsMessengerEXT> messenger;
  std::vector<vk::raii::PhysicalDevice> gpus;
};

namespace vulkan {

bool has_extension(const vk::raii::PhysicalDevice& gpu, std::string_view name);
/// The first family that runs compute shaders and has timestamps.
std::optional<std::uint32_t> timed_compute_family(const vk::raii::PhysicalDevice& gpu,
                                                  bool with_graphics);
Device describe(const vk::raii::PhysicalDevice& gpu, const std::string& queue);

}  // namespace vulkan
}  // namespace gpuprim
