#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure/bound_plan.hpp"
#include "measure/clock_watch.hpp"
#include "measure/dataset.hpp"
#include "measure/settings.hpp"
#include "measure/timed_backend.hpp"
#include "planner/profile.hpp"

namespace gpuprim {

enum class BackendKind : std::uint8_t {
  vulkan,
  cub,
  simulator,
  /// For the shaders that rely on robustBufferAccess, which would slow the others.
  robust_vulkan,
};

/// An open device with all that outlasts a group.
class DeviceSession {
 public:
  /// Throws Unsupported for a backend that the device lacks.
  using Opener = std::function<std::unique_ptr<Backend>(BackendKind)>;

  /// A simulated device has no `vulkan`.
  DeviceSession(Device device, std::unique_ptr<Backend> vulkan, Opener open_other,
                std::vector<Choice> choices);

  const Device& device() const { return device_; }
  const std::vector<Choice>& choices() const { return choices_; }
  /// Opens the backend on first use, or throws Unsupported.
  TimedBackend& timed_backend(BackendKind kind);
  /// Null on a software device, which has no clock to wait for.
  ClockWatch* clock();
  void record_empty_region(BackendKind kind);
  /// The case's data, which is made afresh unless the last call had the same `kept_as`.
  std::shared_ptr<Dataset> dataset(const Case& subject, Turn turn, const std::string& kept_as);

 private:
  Device device_;
  Opener open_other_;
  std::vector<Choice> choices_;
  std::map<BackendKind, TimedBackend> backends_;
  std::optional<ClockWatch> clock_;
  std::string kept_as_;
  std::map<std::pair<std::string, Turn>, std::shared_ptr<Dataset>> kept_;
};

/// Throws NoDevice, or InputError for a bad setup.
DeviceSession open_session(const Setup& setup);

/// Every device, with its subgroups measured.
std::vector<Device> survey_devices(const Setup& setup);

/// By index, UUID or a unique part of the name; with no selector, the best usable one.
const Device& select_device(const std::vector<Device>& devices, const std::string& selector);

}  // namespace gpuprim
