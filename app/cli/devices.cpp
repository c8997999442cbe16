#include <fmt/format.h>

#include "base/errors.hpp"
#include "campaign/output.hpp"
#include "cli/commands.hpp"
#include "os/files.hpp"
#include "plan/shape.hpp"
#include "report/formats.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

std::string subgroup_text(const Device& device) {
  Names native;
  Names emulated;
  for (const std::uint32_t size : subgroup_sizes) {
    (runs_natively(device, size) ? native : emulated).push_back(std::to_string(size));
  }
  const SubgroupSupport& support = device.subgroup;
  return fmt::format("reported {} (range {} to {}), measured {}; native: {}; emulated: {}",
                     support.reported, support.min, support.max, support.measured,
                     native.empty() ? "none" : join(native), join(emulated));
}

std::string describe(const Device& device) {
  std::string text = fmt::format("{}: {}\n", device.key, device_title(device));
  const auto add = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:<11}{}\n", label, value);
  };
  if (!device.unusable.empty()) {
    add("unusable", device.unusable);
    return text;
  }
  const DeviceLimits& limits = device.limits;
  add("identity", fmt::format("Vulkan {}, vendor {:#06x}, device {:#06x}, UUID {}",
                              device.api_version, device.vendor_id, device.device_id, device.uuid));
  add("subgroup", subgroup_text(device));
  add("workgroup",
      fmt::format("up to {} threads and {} KiB of shared memory; {} in a row of a grid",
                  limits.max_workgroup, limits.shared_bytes / 1024, limits.max_groups[0]));
  add("memory", fmt::format("{}; one buffer holds up to {} 32-bit items",
                            byte_size_text(limits.memory_bytes), limits.max_buffer_bytes / 4));
  add("runs", limits.float64 ? "every primitive and type"
                             : "every primitive and type, but for f64 sums (no shaderFloat64)");
  if (device.is_software()) add("note", "a software device: its times are not GPU timings");
  if (device.subgroup.misreported())
    add("warning", "the reported subgroup size is not the real one");
  return text;
}

std::string write_devices(const Report& report, const Format& format) {
  if (format.name == "json") return format.write(report);
  if (format.name != "table")
    throw InputError("devices writes a table or json, not {}", format.name);
  Names blocks;
  for (const Device& device : report.devices) blocks.push_back(describe(device));
  return join(blocks, "\n");
}

}  // namespace

ExitCode devices_command(const Options& options) {
  check_outputs(options);
  const Report report{.tool = this_tool(), .devices = Runner::survey(options.launch)};
  print(write_devices(report, format_named(options.format)));
  for (const std::string& path : options.output_paths) {
    replace_file(path, {write_devices(report, format_for_path(path))});
  }
  const bool need_gpu = options.launch.setup.require_gpu;
  if (std::ranges::none_of(report.devices, [&](const Device& device) {
        return device.unusable.empty() && !(need_gpu && device.is_software());
      })) {
    throw NoDevice("there is no usable {}", need_gpu ? "GPU" : "device");
  }
  return ExitCode::fine;
}

}  // namespace gpuprim
