#pragma once

#include <string>

#include "export/package.hpp"

namespace gpuprim {

/// What a package asks of a device, as lines for its header's contract and as the C that checks it.
struct Requirements {
  /// What the caller must enable, and what the device must simply have.
  Names to_enable;
  Names to_have;

  /// The structures of features beyond those that every header has.
  Names feature_members;
  /// These run before the features are queried, and the others after.
  Names extension_checks;
  Names device_checks;
};

Requirements requirements_of(const Package& package);

}  // namespace gpuprim
