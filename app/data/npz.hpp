#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/array.hpp"

namespace gpuprim {

/// As parse_npy, for the array of a NumPy archive that `part` starts by naming.
Array parse_npz(std::string_view archive, std::vector<std::uint64_t>& shape,
                const std::string& part);

}  // namespace gpuprim
