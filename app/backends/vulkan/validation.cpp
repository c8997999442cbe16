#include "backends/vulkan/validation.hpp"

#include <algorithm>

namespace gpuprim::vulkan {
namespace {

constexpr const char* settings_extension = "VK_EXT_layer_settings";

bool layer_has_extension(const vk::raii::Context& context, std::string_view name) {
  return std::ranges::any_of(
      context.enumerateInstanceExtensionProperties(std::string(validation_layer)),
      [&](const auto& extension) { return name == extension.extensionName.data(); });
}

}  // namespace

LayerSetup::LayerSetup(const vk::raii::Context& context) {
  const auto layers = context.enumerateInstanceLayerProperties();
  if (std::ranges::none_of(layers, [](const auto& layer) {
        return std::string_view(layer.layerName.data()) == validation_layer;
      })) {
    return;  // creating the instance then fails, and says what is missing
  }
  if (!layer_has_extension(context, settings_extension)) return;
  // The extension is not enabled: an older loader would refuse it, and the layer reads the
  // settings all the same.
  chain_ = &settings_;
}

}  // namespace gpuprim::vulkan
