#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "data/element_type.hpp"
#include "plan/device.hpp"
#include "plan/plan.hpp"

namespace gpuprim {

/// Integer macros for a kernel.
using Constants = std::map<std::string, std::uint64_t>;

/// How a kernel's threads are arranged.
struct Shape {
  std::uint32_t workgroup = 0;
  std::uint32_t items = 0;
  std::uint32_t subgroup = 0;
  bool emulated = false;
  bool pinned = false;

  std::uint32_t tile() const { return workgroup * items; }
  std::uint32_t subgroups() const { return workgroup / subgroup; }
  /// The fewest items, in multiples of `step`, that cover `length` with no more tiles than now.
  std::uint32_t items_to_cover(std::uint64_t length, std::uint64_t step = 1) const {
    return ceil_div(length, ceil_div(length, tile()) * workgroup * step) * step;
  }
  /// What kernels/lib takes of the shared memory, for values of up to 16 bytes.
  std::uint32_t library_shared_bytes() const;
  Kernel kernel(const std::string& path, const Constants& constants = {}) const;
};

/// Decides whether the subgroup is native or emulated; with none given, also its size.
/// Throws Unsupported if the device cannot run the shape.
Shape fit_shape(const Device& device, std::uint32_t workgroup, std::uint32_t items,
                std::optional<std::uint32_t> subgroup);

/// Whether the device can be made to run subgroups of this size.
bool runs_natively(const Device& device, std::uint32_t subgroup);

/// The device with only what Vulkan 1.2 promises of all, so that a Plan for it runs on any. It
/// keeps its sizes of buffers and its 64-bit floats, which only the cases that need them use.
Device portable_device(Device device);

/// A kernel with no subgroup operations and nothing to tune.
Kernel plain_kernel(const std::string& path, const Constants& constants = {});
/// The most threads that Vulkan promises.
inline constexpr std::uint32_t plain_workgroup = 128;

/// The macros of kernels/lib/element.glsl and storage.glsl.
Constants element_constants(ElementType type);
/// The same for a sum, whose Elements have the results' type, or 32 bits if that is narrow.
Constants sum_constants(ElementType items, ElementType results);
/// Makes either of those the macros for arrays that hold whole Elements.
Constants without_conversions(Constants constants);

}  // namespace gpuprim
