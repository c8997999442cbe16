#pragma once

// The devices that the simulator stands for.

#include <optional>
#include <span>

#include "base/text.hpp"
#include "plan/device.hpp"

namespace gpuprim {

/// Every subgroup size but 1.
inline constexpr auto simulated_sizes = std::span(subgroup_sizes).subspan<1>();

/// The same device in the simulator, with its limits, its features and its subgroup sizes.
Device simulated(Device device);
/// The same with every subgroup size from 4 to 128.
Device simulated_at_every_size(Device device);
/// One for each vendor. `sim:FAMILY` also takes the architectures that have a profile.
Names gpu_families();
/// What `--device sim` or `sim:FAMILY` names; nothing for any other selector. Throws InputError for
/// an unknown family.
std::optional<Device> simulated_device_named(const std::string& selector);

}  // namespace gpuprim
