#include "backends/vulkan/driver_notes.hpp"

#include <fmt/core.h>

namespace gpuprim::vulkan {
namespace {

std::string value_text(const vk::PipelineExecutableStatisticKHR& statistic) {
  using enum vk::PipelineExecutableStatisticFormatKHR;
  if (statistic.format == eBool32) return statistic.value.b32 == VK_TRUE ? "true" : "false";
  if (statistic.format == eFloat64) return fmt::format("{}", statistic.value.f64);
  return statistic.format == eInt64 ? std::to_string(statistic.value.i64)
                                    : std::to_string(statistic.value.u64);
}

}  // namespace

std::string statistics_text(const vk::raii::Device& device, vk::Pipeline pipeline) {
  std::string text;
  for (const auto& statistic : device.getPipelineExecutableStatisticsKHR({pipeline, 0}))
    text += fmt::format("{}: {}\n", statistic.name.data(), value_text(statistic));
  return text;
}

std::string representations_text(const vk::raii::Device& device, vk::Pipeline pipeline) {
  const vk::PipelineExecutableInfoKHR executable(pipeline, 0);
  // This gives their sizes, and the call below fills the room that is made for them.
  auto forms = device.getPipelineExecutableInternalRepresentationsKHR(executable);
  if (forms.empty()) return "";
  std::vector<std::string> contents(forms.size());
  for (std::size_t index = 0; index < forms.size(); ++index) {
    contents[index].resize(forms[index].dataSize);
    forms[index].pData = contents[index].data();
  }
  auto count = static_cast<std::uint32_t>(forms.size());
  device.getDispatcher()->vkGetPipelineExecutableInternalRepresentationsKHR(
      *device, &static_cast<const VkPipelineExecutableInfoKHR&>(executable), &count,
      &static_cast<VkPipelineExecutableInternalRepresentationKHR&>(forms.front()));
  std::string text;
  for (std::size_t index = 0; index < forms.size(); ++index) {
    if (forms[index].isText == VK_TRUE)
      text += fmt::format("\n-- {}\n{}\n", forms[index].name.data(), contents[index].c_str());
  }
  return text;
}

}  // namespace gpuprim::vulkan
