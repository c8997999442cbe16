#pragma once

#include <string>
#include <string_view>

#include "data/stored_array.hpp"

namespace gpuprim {

/// As read_stored, for the array of a safetensors file that `part` starts by naming.
Array parse_safetensors(std::string_view file, Sides& shape, const std::string& part);

}  // namespace gpuprim
