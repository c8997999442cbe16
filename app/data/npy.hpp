#pragma once

#include <string>
#include <string_view>

#include "data/array.hpp"

namespace gpuprim {

/// The items of a NumPy file, flattened in C order, with narrow integers widened to 32 bits.
Array parse_npy(std::string_view file);
/// Whether it starts as a .npy file does.
bool is_npy(std::string_view file);

/// What precedes the bytes of `array` in a NumPy file.
std::string npy_header(const Array& array);

}  // namespace gpuprim
