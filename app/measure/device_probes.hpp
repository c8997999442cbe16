#pragma once

// What is found out about a device by running small kernels on it, before any case.

#include "backends/backend.hpp"
#include "plan/device.hpp"

namespace gpuprim {

/// Counts the lanes that really run together, and makes sure that the device's comparison can
/// fail. Throws NoDevice, with the reason, for a device whose verdicts could not be trusted.
void probe_device(Backend& backend, Device& device);

/// Whether its float comparisons take a denormal for zero, unless a shader asks otherwise.
bool flushes_denormals(Backend& backend);

}  // namespace gpuprim
