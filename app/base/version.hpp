#pragma once

#include <string>

namespace gpuprim {

std::string tool_version();

}  // namespace gpuprim
