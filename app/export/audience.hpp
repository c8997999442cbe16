#pragma once

// Whom an export is for: what `--for` names, where each variant is verified, and which variant a
// device takes.

#include <optional>
#include <string>
#include <vector>

#include "export/package.hpp"
#include "measure/settings.hpp"

namespace gpuprim {

/// All that `--for` takes.
Names audience_names();
/// What it means where it is not given.
Names default_audience(const Device& chosen);

/// Every label that a variant can have.
Names variant_labels();

/// One variant that is still to be made.
struct Recipient {
  std::string name;
  std::string architecture;
  /// Opens the device that it is planned for and verified on.
  Launch launch;
};

/// A family has a recipient for each of its architectures with a profile, and one for its other
/// GPUs. Each is simulated unless `chosen`, which `launch` opens, is such a GPU. Only those that
/// `profile` may be meant for take it.
std::vector<Recipient> recipients_for(const Names& audience, const Device& chosen,
                                      const Launch& launch, const std::string& profile);

/// A variant that is offered to the devices with these ids.
struct Offer {
  std::size_t variant = 0;
  /// 0 stands for any vendor.
  std::uint32_t vendor_id = 0;
  std::uint32_t first_device_id = 0;
  std::uint32_t last_device_id = 0xFFFF'FFFF;
};

/// A device takes the first of these that is for it and that it can run.
std::vector<Offer> offers_of(const Package& package);

}  // namespace gpuprim
