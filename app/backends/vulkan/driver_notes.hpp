#pragma once

// What VK_KHR_pipeline_executable_properties says of a pipeline that was built to capture it.

#include <string>
#include <vulkan/vulkan_raii.hpp>

namespace gpuprim::vulkan {

/// A line for each statistic.
std::string statistics_text(const vk::raii::Device& device, vk::Pipeline pipeline);
/// The driver's intermediate code and assembly, each under its name.
std::string representations_text(const vk::raii::Device& device, vk::Pipeline pipeline);

}  // namespace gpuprim::vulkan
