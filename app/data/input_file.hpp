#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/array.hpp"

namespace gpuprim {

/// Whether the file says itself what type its items have.
bool states_its_type(const std::string& path);

/// Reads `.npy`, raw little-endian `.bin`, or text. Only `.npy` needs no `type`, and ignores it.
Array read_input_file(const std::string& path, std::optional<ElementType> type);

/// One number a line. Blank lines, `# ` comments and one header line are passed over.
Array parse_number_lines(std::string_view text, ElementType type);

/// Identifies the items, whatever file format they came in.
std::string content_hash(const Array& array);

}  // namespace gpuprim
