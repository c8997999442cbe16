#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "data/element_type.hpp"

namespace gpuprim {

inline constexpr std::array<std::uint32_t, 7> subgroup_sizes{1, 4, 8, 16, 32, 64, 128};

struct SubgroupSupport {
  std::uint32_t reported = 0;
  /// The lanes counted inside a kernel; 0 if the device lacks the subgroup operations.
  std::uint32_t measured = 0;
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  /// The sizes that a pipeline may require, and that then measure the same.
  std::vector<std::uint32_t> pinnable;
  std::uint32_t max_pinned_per_workgroup = 0;

  bool misreported() const { return measured != 0 && measured != reported; }
};

struct DeviceLimits {
  std::uint32_t max_workgroup = 0;
  std::uint32_t shared_bytes = 0;
  std::array<std::uint32_t, 3> max_groups{};
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t max_binding_bytes = 0;
  std::uint64_t binding_alignment = 0;
  std::uint64_t memory_bytes = 0;
  bool int64 = false;
  bool float64 = false;
  bool atomics64 = false;
  /// Whether a shader can load and store items of so many bits in a storage buffer.
  bool storage8 = false;
  bool storage16 = false;
  /// Whether a shader can ask for infinities, NaNs and the sign of zero to be preserved.
  bool exact_specials32 = false;
  bool exact_specials64 = false;
  /// Whether a shader can declare subgroup-uniform control flow.
  bool subgroup_uniform_control_flow = false;

  bool has_exact_specials(ElementType type) const {
    return bytes_of(type) == 8 ? exact_specials64 : exact_specials32;
  }
};

/// What results record about a device, and all that planning may know of it.
struct Device {
  std::string key;
  std::string name;
  /// discrete, integrated, virtual, cpu or other.
  std::string type;
  std::uint32_t vendor_id = 0;
  std::uint32_t device_id = 0;
  /// Such as `hopper`; empty if gpuprim has no defaults for it.
  std::string architecture;
  /// NVIDIA's SMs or AMD's compute units; 0 if the driver does not say.
  std::uint32_t multiprocessors = 0;
  std::string uuid;
  std::string driver;
  /// Its pipeline cache's UUID, which tells apart two builds that report the same version.
  std::string driver_build;
  std::string api_version;
  /// The queue that kernels run on: compute (a family without graphics) or graphics.
  std::string queue;
  /// Why gpuprim cannot use it, if it cannot.
  std::string unusable;
  /// Whether the simulator stands for it.
  bool is_simulated = false;
  /// Only stored results have these: the kinds of fault that their `--sanitize` could not find.
  std::vector<std::string> sanitizer_misses;
  SubgroupSupport subgroup;
  DeviceLimits limits;
  /// By backend: what its timer reads around no work at all.
  std::map<std::string, double> empty_region_us;

  std::uint32_t multiprocessors_or_guess() const {
    return multiprocessors != 0 ? multiprocessors : 32;
  }
  bool is_software() const { return type == "cpu" || is_simulated; }
  /// Such as lavapipe, whose lanes run in lockstep and which may cut long loops short.
  bool is_cpu_driver() const { return type == "cpu" && !is_simulated; }
  /// The `subgroup_mode` of a size that it has.
  std::string own_subgroup_mode() const { return is_simulated ? "simulated" : "native"; }
  bool shares_host_memory() const { return is_software() || type == "integrated"; }
};

inline bool is_same_model(const Device& one, const Device& other) {
  return one.vendor_id == other.vendor_id && one.device_id == other.device_id;
}

}  // namespace gpuprim
