#include "backends/vulkan/validation.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"

namespace gpuprim::vulkan {
namespace {

constexpr const char* settings_extension = "VK_EXT_layer_settings";

bool layer_has_extension(const vk::raii::Context& context, std::string_view name) {
  return std::ranges::any_of(
      context.enumerateInstanceExtensionProperties(std::string(validation_layer)),
      [&](const auto& extension) { return name == extension.extensionName.data(); });
}

/// Erases from `start` up to `end`, or else to the end of the text.
void erase_between(std::string& text, std::string_view start, std::string_view end) {
  const std::size_t first = text.find(start);
  if (first != std::string::npos) text.erase(first, text.find(end, first) - first);
}

}  // namespace

LayerSetup::LayerSetup(const vk::raii::Context& context, const VulkanOptions& options) {
  const auto layers = context.enumerateInstanceLayerProperties();
  if (std::ranges::none_of(layers, [](const auto& layer) {
        return std::string_view(layer.layerName.data()) == validation_layer;
      })) {
    return;  // creating the instance then fails, and says what is missing
  }
  if (layer_has_extension(context, settings_extension)) {
    // The layer would otherwise fall silent after ten messages of a kind, and later cases pass.
    set("enable_message_limit", false);
    set("validate_core", options.validate);
    set("gpuav_enable", options.sanitize);
    set("validate_sync", options.sanitize);
    set("gpuav_shared_memory_data_race", options.finds_races);
    // A faulty access is then skipped, where it might have lost the device and the finding.
    set("gpuav_safe_mode", true);
    settings_.count = list_.size();
    settings_.settings = list_.data();
    // The extension is not enabled: an older loader would refuse it, and the layer reads the
    // settings all the same.
    chain_ = &settings_;
  } else if (options.sanitize) {
    using enum vk::ValidationFeatureEnableEXT;
    static constexpr std::array wanted{eGpuAssisted, eSynchronizationValidation};
    features_.setEnabledValidationFeatures(wanted);
    extensions_.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    chain_ = &features_;
  }
}

void LayerSetup::set(const char* name, bool value) {
  constexpr std::int32_t boolean_type = 0;
  static constexpr std::array<VkBool32, 2> booleans{VK_FALSE, VK_TRUE};
  list_.push_back({validation_layer, name, boolean_type, 1, &booleans.at(value ? 1 : 0)});
}

std::string finding_text(std::string message) {
  constexpr std::string_view location = "Shader validation error occurred";
  message = replaced(message, "\n", " ");
  if (message.find(location) != std::string::npos) {
    erase_between(message, "Validation Error:", "MessageID");
    erase_between(message, "MessageID", "|");
    erase_between(message, "The Vulkan spec states", "\n");
    erase_between(message, "Command buffer (", location);
    erase_between(message, "(VkBuffer 0x", "size is");
    erase_between(message, "Unable to find suitable #line", "\n");
    message = replaced(replaced(message, " in file ", " at "), " at line ", ":");
    if (message.ends_with('.')) message.pop_back();
    message.erase(0, message.find_first_not_of("| "));
  }
  Names words = split(message, ' ');
  std::erase(words, "");
  return join(words, " ");
}

std::string race_blind_spot(const ModuleFacts& facts, const DeviceLimits& limits) {
  if (facts.shared_scalars == 0) return "";
  if (facts.minor_version < 3) return "its SPIR-V is older than 1.3";
  if (facts.has_explicit_shared_layout) return "its shared memory has an explicit layout";
  // The layer keeps a word of its own for each scalar.
  if (facts.shared_bytes + 4 * facts.shared_scalars > limits.shared_bytes)
    return "it leaves too little shared memory for the layer";
  return "";
}

}  // namespace gpuprim::vulkan
