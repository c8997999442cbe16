#pragma once

#include <string>

#include "export/package.hpp"

namespace gpuprim {

/// What a variant asks of a device, as lines for its header's contract and as the C that checks it.
struct Requirements {
  /// What the caller must enable, and what the device must simply have.
  Names to_enable;
  Names to_have;
  bool has_subgroups = false;

  /// The structures of features beyond those that every header has.
  Names feature_members;
  /// The statements that list the extensions which the device has, and chain their features.
  Names extension_queries;
  /// These run once the features are known, and return what the device lacks.
  Names device_checks;
};

Requirements requirements_of(const Package& package, const Variant& variant);

}  // namespace gpuprim
