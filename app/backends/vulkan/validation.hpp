#pragma once

// How the Khronos validation layer is set up, and how its messages are read.

#include <string>
#include <vector>
#include <vulkan/vulkan_raii.hpp>

#include "backends/vulkan/vulkan.hpp"
#include "shaders/module_facts.hpp"

namespace gpuprim::vulkan {

inline constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

/// What an instance's create info points to when it enables the layer.
class LayerSetup {
 public:
  LayerSetup(const vk::raii::Context& context, const VulkanOptions& options);
  LayerSetup(const LayerSetup&) = delete;
  LayerSetup& operator=(const LayerSetup&) = delete;
  ~LayerSetup() = default;

  const std::vector<const char*>& extensions() const { return extensions_; }
  const void* chain() const { return chain_; }

 private:
  // These two are VK_EXT_layer_settings' structures, which Debian 12's headers predate.
  struct Setting {
    const char* layer;
    const char* name;
    std::int32_t type;
    std::uint32_t count;
    const void* values;
  };
  struct Settings {
    std::int32_t structure_type = 1'000'496'000;
    const void* next = nullptr;
    std::uint32_t count = 0;
    const Setting* settings = nullptr;
  };

  void set(const char* name, bool value);

  std::vector<const char*> extensions_{VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  const void* chain_ = nullptr;
  std::vector<Setting> list_;
  Settings settings_;
  vk::ValidationFeaturesEXT features_;
};

/// A message of the layer on one line. For a fault in a shader it keeps the cause and the source
/// line, and drops the handles and the quotation of the specification.
std::string finding_text(std::string message);

/// Why the layer's search for races would pass over this module in silence; empty if it would not.
std::string race_blind_spot(const ModuleFacts& facts, const DeviceLimits& limits);

}  // namespace gpuprim::vulkan
