#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/array.hpp"

namespace gpuprim {

/// The items of a NumPy file, flattened in C order, with narrow integers and floats widened to 32
/// bits. `shape` gets the array's dimensions. A `part` names a column or a field to take alone.
Array parse_npy(std::string_view file, std::vector<std::uint64_t>& shape,
                const std::string& part = {});
/// Whether it starts as a .npy file does.
bool is_npy(std::string_view file);

/// What precedes the bytes of `array` in a NumPy file.
std::string npy_header(const Array& array);
void write_npy(const std::string& path, const Array& array);

}  // namespace gpuprim
