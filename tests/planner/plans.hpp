#pragma once

#include "fixtures.hpp"
#include "planner/planner.hpp"

namespace gpuprim::test {

inline Plan plan_of(const std::string& primitive, const Params& flags,
                    const Device& device = modest_gpu()) {
  return plan_case(case_of(primitive, flags), {device, choices_for(device)});
}

inline Device h100(const std::string& queue = "compute") {
  Device device = modest_gpu();
  device.type = "discrete";
  device.architecture = "hopper";
  device.multiprocessors = 132;
  device.queue = queue;
  device.limits.shared_bytes = 49152;
  device.limits.max_groups[0] = 0x7FFFFFFF;
  return device;
}

}  // namespace gpuprim::test
