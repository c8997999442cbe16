#pragma once

// How the Khronos validation layer is set up.

#include <string>
#include <vector>
#include <vulkan/vulkan_raii.hpp>

namespace gpuprim::vulkan {

inline constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

/// What an instance's create info points to when it enables the layer.
class LayerSetup {
 public:
  explicit LayerSetup(const vk::raii::Context& context);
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

  static constexpr std::int32_t boolean_type = 0;
  static constexpr VkBool32 off = VK_FALSE;
  /// The layer would otherwise fall silent after ten messages of a kind, and later cases pass.
  static constexpr Setting no_limit{validation_layer, "enable_message_limit", boolean_type, 1,
                                    &off};

  std::vector<const char*> extensions_{VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  const void* chain_ = nullptr;
  Settings settings_{.count = 1, .settings = &no_limit};
};

}  // namespace gpuprim::vulkan
