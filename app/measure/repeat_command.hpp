#pragma once

#include <string>

#include "measure/settings.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// A shell command that runs the case again, with `auto` fixed to the values in `ran_with`.
std::string repeat_command(const Case& subject, const Params& ran_with, const Launch& launch,
                           const Method& method);

}  // namespace gpuprim
