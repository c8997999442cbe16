#pragma once

#include <string>
#include <vector>

#include "measure/result.hpp"
#include "plan/device.hpp"

namespace gpuprim {

/// What a results file holds.
struct Report {
  std::string tool_version;
  std::string name;
  /// Cases are missing because the run was stopped.
  bool interrupted = false;
  std::vector<Device> devices;
  std::vector<Result> results;

  const Device& device(const std::string& key) const;
  std::size_t count(Status status) const;
};

inline constexpr const char* software_notice =
    "this is a software device, so these are not GPU timings";

}  // namespace gpuprim
