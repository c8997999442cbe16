#pragma once

// The tables of commands that a header records. c/commands.c.in says what their numbers mean.

#include <string>

#include "export/package.hpp"

namespace gpuprim {

/// The values for the header's templates that depend on the commands. Among the tables, variant V
/// has `NAME_impl_setupV` and `NAME_impl_tiersV`.
Params command_values(const Package& package);

std::string descriptor_type_name(const ShaderInterface::Descriptor& descriptor);

}  // namespace gpuprim
