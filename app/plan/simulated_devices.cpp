#include "plan/simulated_devices.hpp"

#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace gpuprim {
namespace {

/// What a recent GPU of the family reports.
struct SimulatedFamily {
  std::string name;
  std::uint32_t vendor_id;
  std::string type;
  std::uint32_t shared_bytes;
  std::uint32_t lanes;
  std::vector<std::uint32_t> pinnable;
  bool has_wide_types;
  /// Only an architecture with a profile of its own has these.
  std::string architecture;
  std::uint32_t multiprocessors = 0;
};

const std::vector<SimulatedFamily>& simulated_families() {
  static const std::vector<SimulatedFamily> families{
      {"nvidia", 0x10DE, "discrete", 49152, 32, {32}, true},
      {"hopper", 0x10DE, "discrete", 49152, 32, {32}, true, "hopper", 132},
      {"amd", 0x1002, "discrete", 65536, 64, {32, 64}, true},
      {"intel", 0x8086, "integrated", 65536, 32, {8, 16, 32}, true},
      {"apple", 0x106B, "integrated", 32768, 32, {}, false},
      {"mali", 0x13B5, "integrated", 32768, 16, {16}, false}};
  return families;
}

Device device_of(const SimulatedFamily& family, const std::string& key) {
  constexpr std::uint32_t threads = 1024;
  constexpr std::uint32_t row = 65535;
  constexpr std::uint64_t gibibyte = 1 << 30;
  const auto [least, most] = family.pinnable.empty()
                                 ? std::pair(family.lanes, family.lanes)
                                 : std::pair(family.pinnable.front(), family.pinnable.back());
  return simulated(
      {.key = key,
       .name = family.name,
       .type = family.type,
       .vendor_id = family.vendor_id,
       .architecture = family.architecture,
       .multiprocessors = family.multiprocessors,
       .api_version = "1.3",
       .queue = "compute",
       .subgroup = {family.lanes, family.lanes, least, most, family.pinnable, threads},
       .limits = {.max_workgroup = threads,
                  .shared_bytes = family.shared_bytes,
                  .max_groups = {family.type == "discrete" ? 0x7FFFFFFF : row, row, row},
                  .max_buffer_bytes = gibibyte,
                  .max_binding_bytes = gibibyte,
                  .binding_alignment = 16,
                  .memory_bytes = 4 * gibibyte,
                  .int64 = true,
                  .float64 = family.has_wide_types,
                  .atomics64 = family.has_wide_types,
                  .storage8 = true,
                  .storage16 = true,
                  .exact_specials32 = true,
                  .exact_specials64 = family.has_wide_types,
                  .subgroup_uniform_control_flow = family.has_wide_types}});
}

}  // namespace

Device simulated(Device device) {
  if (std::exchange(device.is_simulated, true)) return device;
  device.name = "simulated " + device.name;
  device.driver = "gpuprim's simulator";
  device.driver_build.clear();
  // It runs the size that is asked for, whatever the driver would.
  if (device.subgroup.measured == 0) device.subgroup.measured = device.subgroup.reported;
  device.subgroup.reported = device.subgroup.measured;
  return device;
}

Device simulated_at_every_size(Device device) {
  device = simulated(device);
  SubgroupSupport& support = device.subgroup;
  support.pinnable = {simulated_sizes.begin(), simulated_sizes.end()};
  support.min = support.pinnable.front();
  support.max = support.pinnable.back();
  support.max_pinned_per_workgroup = device.limits.max_workgroup;
  return device;
}

Names gpu_families() {
  Names names;
  for (const SimulatedFamily& family : simulated_families()) {
    if (family.architecture.empty()) names.push_back(family.name);
  }
  return names;
}

std::optional<Device> simulated_device_named(const std::string& selector) {
  const std::string key = lower_case(selector);
  if (key == "sim")
    return simulated_at_every_size(device_of({"GPU", 0, "other", 65536, 32, {}, true}, key));
  if (!key.starts_with("sim:")) return std::nullopt;
  Names names;
  for (const SimulatedFamily& family : simulated_families()) names.push_back(family.name);
  const std::string name =
      at_place("--device", [&] { return choose_name("family", key.substr(4), names); });
  return device_of(*std::ranges::find(simulated_families(), name, &SimulatedFamily::name), key);
}

}  // namespace gpuprim
