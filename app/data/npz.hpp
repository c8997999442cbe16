#pragma once

#include <string>
#include <string_view>

namespace gpuprim {

/// The .npy file that a NumPy .npz archive holds under `name`, which may be empty if there is only
/// one. Otherwise an InputError lists the names.
std::string npy_in_archive(std::string_view archive, const std::string& name);

}  // namespace gpuprim
