#pragma once

// The C that records a package's commands.

#include <string>

#include "export/package.hpp"

namespace gpuprim {

/// The body of `NAME_record_setup`.
std::string setup_code(const Package& package);
/// The body of `NAME_record`.
std::string record_code(const Package& package);

std::string descriptor_type_name(const ShaderInterface::Descriptor& descriptor);

}  // namespace gpuprim
