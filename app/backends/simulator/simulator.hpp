#pragma once

// A backend that interprets SPIR-V on the host. It gives no times, but runs any subgroup size, and
// finds the faults that a driver may happen to hide. docs/simulator.md says what those are.

#include "backends/backend.hpp"
#include "plan/device.hpp"

namespace gpuprim {

std::unique_ptr<Backend> open_simulator(const Device& device, const std::string& kernel_dir,
                                        const Params& compilers);

}  // namespace gpuprim
