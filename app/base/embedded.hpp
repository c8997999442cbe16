#pragma once

#include <optional>
#include <string_view>

namespace gpuprim {

/// A file built into the binary, by its path in the source tree, such as "kernels/copy/copy.comp".
std::optional<std::string_view> embedded_file(std::string_view path);

}  // namespace gpuprim
