#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/clock_watch.hpp"
#include "measure/dataset.hpp"
#include "measure/settings.hpp"
#include "measure/workbench.hpp"
#include "primitives/profile.hpp"

namespace gpuprim {

/// An open device with all that outlasts a group.
class Station {
 public:
  Station(Device device, std::unique_ptr<Backend> vulkan, std::vector<Choice> choices);

  const Device& device() const { return device_; }
  const std::vector<Choice>& choices() const { return choices_; }
  /// Opens the backend on first use, or throws Unsupported.
  Workbench& workbench(const std::string& backend);
  /// Null on a software device, which has no clock to wait for.
  ClockWatch* clock();
  void record_empty_region(const std::string& backend);
  /// The case's data, which is made afresh unless the last call had the same `kept_as`.
  std::shared_ptr<Dataset> dataset(const Case& subject, const std::string& kept_as);

 private:
  Device device_;
  std::vector<Choice> choices_;
  std::map<std::string, Workbench> workbenches_;
  std::optional<ClockWatch> clock_;
  std::string kept_as_;
  std::map<std::string, std::shared_ptr<Dataset>> kept_;
};

/// Throws NoDevice, or InputError for a bad setup.
Station open_station(const Setup& setup);

/// Every device, with its subgroups measured.
std::vector<Device> survey_devices(const Setup& setup);

/// By index, UUID or a unique part of the name; with no selector, the best usable one.
const Device& select_device(const std::vector<Device>& devices, const std::string& selector);

}  // namespace gpuprim
