#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <span>
#include <string_view>

/// What a class of GPU says of itself. Lavapipe must really run it, so its subgroups have 16 lanes
/// and no limit is above lavapipe's own.
struct Pretence {
  const char* name = "";
  std::uint32_t vendor_id = 0;
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  std::uint32_t min_subgroup = 16;
  std::uint32_t max_subgroup = 16;
  bool can_pin_subgroups = true;
  /// It runs fewer lanes than it reports, unless a pipeline requires full subgroups.
  bool half_fills_subgroups = false;
  std::uint32_t max_workgroup = 1024;
  std::uint32_t shared_bytes = 32768;
  std::uint32_t binding_alignment = 16;
  bool int64 = true;
  bool float64 = false;
  bool atomics64 = false;
  bool exact_specials = true;
  bool device_scope = true;
  std::uint64_t heap_bytes = 1ULL << 31;
  std::uint32_t timestamp_bits = 64;

  void rewrite(VkPhysicalDeviceProperties2& all, bool as_gpu) const;
  void rewrite(VkPhysicalDeviceFeatures2& all) const;
};

/// Null for an unknown name.
const Pretence* pretence_named(std::string_view name);

/// Whether a SPIR-V module declares subgroup arithmetic, as the lane probe and the sorts do.
bool adds_within_subgroups(std::span<const std::uint32_t> code);
