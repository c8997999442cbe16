#include "measure/device_session.hpp"

#include "backends/cub/cub.hpp"
#include "backends/simulator/simulator.hpp"
#include "backends/vulkan/vulkan.hpp"
#include "experiment/axes.hpp"
#include "measure/device_probes.hpp"
#include "plan/simulated_devices.hpp"

namespace gpuprim {
namespace {

VulkanOptions options_of(const Setup& setup) {
  return {.validate = setup.validate,
          .kernel_dir = setup.kernel_dir,
          .compilers = setup.compilers,
          .queue = setup.queue};
}

std::unique_ptr<Backend> open_other(BackendKind kind, const Device& device, const Setup& setup) {
  if (kind == BackendKind::cub) {
    if (device.is_simulated)
      throw Unsupported("the simulator runs Vulkan shaders, and CUB has none");
    return open_cub(device);
  }
  if (kind == BackendKind::simulator)
    return open_simulator(simulated(device), setup.kernel_dir, setup.compilers);
  VulkanOptions options = options_of(setup);
  options.is_robust = kind == BackendKind::robust_vulkan;
  return Vulkan(options).open(device);
}

std::string describe_choices(const std::vector<Device>& devices) {
  Names names;
  for (const Device& device : devices) names.push_back(device.key + ": " + device.name);
  return join(names, "; ");
}

}  // namespace

DeviceSession::DeviceSession(Device device, std::unique_ptr<Backend> vulkan, Opener open_other,
                             std::vector<Choice> choices)
    : device_(std::move(device)), open_other_(std::move(open_other)), choices_(std::move(choices)) {
  if (vulkan) backends_.try_emplace(BackendKind::vulkan, std::move(vulkan), device_);
}

TimedBackend& DeviceSession::timed_backend(BackendKind kind) {
  if (!backends_.contains(kind)) backends_.try_emplace(kind, open_other_(kind), device_);
  return backends_.at(kind);
}

ClockWatch* DeviceSession::clock() {
  if (device_.is_software()) return nullptr;
  if (!clock_)
    clock_.emplace(clock_probes(timed_backend(BackendKind::vulkan)), ClockWatch::Durations{});
  return &*clock_;
}

void DeviceSession::record_empty_region(BackendKind kind) {
  device_.empty_region_us[kind == BackendKind::cub ? "cub" : "vulkan"] =
      timed_backend(kind).empty_region_us();
}

std::shared_ptr<Dataset> DeviceSession::dataset(const Case& subject, Turn turn,
                                                const std::string& kept_as) {
  if (std::exchange(kept_as_, kept_as) != kept_as) kept_.clear();
  if (kept_as.empty()) return std::make_shared<Dataset>(subject, turn);
  std::shared_ptr<Dataset>& kept = kept_[{input_key(subject), turn}];
  if (!kept) kept = std::make_shared<Dataset>(subject, turn);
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

DeviceSession open_session(const Setup& setup) {
  const auto require_gpu_if_asked = [&](const Device& device) {
    if (setup.require_gpu && device.is_software())
      throw NoDevice("--require-gpu: {} is a software device, not a GPU", device.name);
  };
  const auto session_on = [&](const Device& device, std::unique_ptr<Backend> vulkan) {
    return DeviceSession(
        device, std::move(vulkan),
        [device, setup](BackendKind kind) { return open_other(kind, device, setup); },
        choices_for(device, setup.profile));
  };
  if (std::optional<Device> device = simulated_device_named(setup.device)) {
    require_gpu_if_asked(*device);
    if (setup.queue != "auto") device->queue = setup.queue;
    return session_on(*device, nullptr);
  }
  const Vulkan vulkan(options_of(setup));
  Device device = select_device(vulkan.devices(), setup.device);
  require_gpu_if_asked(device);
  std::unique_ptr<Backend> backend = vulkan.open(device);
  try {
    probe_device(*backend, device);
  } catch (const NoDevice& reason) {
    throw NoDevice("cannot use {}: {}", device.name, reason.what());
  }
  return setup.sanitize ? session_on(simulated(device), nullptr)
                        : session_on(device, std::move(backend));
}

std::vector<Device> survey_devices(const Setup& setup) {
  if (const std::optional<Device> device = simulated_device_named(setup.device)) return {*device};
  const Vulkan vulkan(options_of(setup));
  std::vector<Device> devices = vulkan.devices();
  for (Device& device : devices) {
    if (!device.unusable.empty()) continue;
    try {
      probe_device(*vulkan.open(device), device);
    } catch (const std::exception& error) {
      device.unusable = error.what();
    }
  }
  if (setup.device.empty()) return devices;
  return {select_device(devices, setup.device)};
}

}  // namespace gpuprim
