#include "measure/station.hpp"

#include "backends/cub/cub.hpp"
#include "backends/vulkan/vulkan.hpp"
#include "experiment/axes.hpp"
#include "measure/inspection.hpp"
#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {
namespace {

/// The lanes that really run together, which some drivers misreport.
std::uint32_t count_lanes(Backend& backend, const Shape& shape) {
  const std::uint64_t bytes = std::uint64_t{4} * shape.workgroup;
  const auto memory = backend.allocate(bytes);
  const Region lanes{memory.get(), 0, bytes};
  const Plan plan{.steps = {make_step("count lanes", shape.kernel("harness/count_lanes.comp"),
                                      Grid{1, 1, 1}, {{"lanes", Slice{}}, {"capacity", 0U}})}};
  const auto program = backend.compile(plan, {lanes});
  backend.record({.fills = {{lanes, 0}}, .program = program.get()})->run();
  const Array counts = download_array(backend, lanes, ElementType::u32);
  return std::ranges::max(counts.items<std::uint32_t>());
}

void measure_subgroups(Backend& backend, SubgroupSupport& support) {
  if (support.measured == 0) return;
  support.measured = count_lanes(backend, {plain_workgroup, 1, support.reported});
  std::erase_if(support.pinnable, [&](std::uint32_t size) {
    return count_lanes(backend,
                       {.workgroup = size, .items = 1, .subgroup = size, .pinned = true}) != size;
  });
}

std::string describe_choices(const std::vector<Device>& devices) {
  Names names;
  for (const Device& device : devices) names.push_back(device.key + ": " + device.name);
  return join(names, "; ");
}

}  // namespace

Station::Station(Device device, std::unique_ptr<Backend> vulkan, std::vector<Choice> choices)
    : device_(std::move(device)), choices_(std::move(choices)) {
  workbenches_.try_emplace("vulkan", std::move(vulkan), device_);
}

Workbench& Station::workbench(const std::string& backend) {
  if (!workbenches_.contains(backend))
    workbenches_.try_emplace(backend, open_cub(device_), device_);
  return workbenches_.at(backend);
}

ClockWatch* Station::clock() {
  if (device_.is_software()) return nullptr;
  if (!clock_) clock_.emplace(clock_probes(workbench("vulkan")), ClockWatch::Durations{});
  return &*clock_;
}

void Station::record_empty_region(const std::string& backend) {
  device_.empty_region_us[backend] = workbench(backend).empty_region_us();
}

std::shared_ptr<Dataset> Station::dataset(const Case& subject, const std::string& kept_as) {
  if (std::exchange(kept_as_, kept_as) != kept_as) kept_.clear();
  if (kept_as.empty()) return std::make_shared<Dataset>(subject);
  std::shared_ptr<Dataset>& kept = kept_[group_key(subject.primitive, subject.values)];
  if (!kept) kept = std::make_shared<Dataset>(subject);
  return kept;
}

const Device& select_device(const std::vector<Device>& devices, const std::string& selector) {
  if (selector.empty()) {
    const Names best_first{"discrete", "integrated", "virtual", "other", "cpu"};
    return *std::ranges::min_element(devices, {}, [&](const Device& device) {
      return std::pair(!device.unusable.empty(), std::ranges::find(best_first, device.type));
    });
  }
  const std::string wanted = lower_case(selector);
  // A short number is an index, though it may also be part of a name.
  const bool is_index = wanted.size() < 3 && is_whole_number(wanted);
  std::vector<const Device*> matches;
  for (const Device& device : devices) {
    if (device.key == wanted || replaced(device.uuid, "-", "") == replaced(wanted, "-", "")) {
      return device;
    }
    if (!is_index && lower_case(device.name).find(wanted) != std::string::npos) {
      matches.push_back(&device);
    }
  }
  if (matches.size() == 1) return *matches.front();
  if (matches.empty()) {
    throw NoDevice("--device: none matches {}; choose from {}", in_quotes(selector),
                   describe_choices(devices));
  }
  throw InputError("--device: several match {}; choose from {}", in_quotes(selector),
                   describe_choices(devices));
}

Station open_station(const Setup& setup) {
  const Vulkan vulkan({setup.validate, setup.kernel_dir, setup.queue});
  Device device = select_device(vulkan.devices(), setup.device);
  if (setup.require_gpu && device.is_software()) {
    throw NoDevice("--require-gpu: {} is a software device, not a GPU", device.name);
  }
  std::vector<Choice> choices = choices_for(device, setup.profile);
  std::unique_ptr<Backend> backend = vulkan.open(device);
  measure_subgroups(*backend, device.subgroup);
  return {device, std::move(backend), std::move(choices)};
}

std::vector<Device> survey_devices(const Setup& setup) {
  const Vulkan vulkan({setup.validate, setup.kernel_dir, setup.queue});
  std::vector<Device> devices = vulkan.devices();
  for (Device& device : devices) {
    if (!device.unusable.empty()) continue;
    try {
      measure_subgroups(*vulkan.open(device), device.subgroup);
    } catch (const std::exception& error) {
      device.unusable = error.what();
    }
  }
  if (setup.device.empty()) return devices;
  return {select_device(devices, setup.device)};
}

}  // namespace gpuprim
