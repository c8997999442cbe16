#pragma once

#include <string_view>

#include "base/text.hpp"
#include "data/array.hpp"

namespace gpuprim {

/// A header starts as a name does. Anything else might be a damaged or missing number, which must
/// not vanish.
bool is_header(std::string_view line);
/// The space tells it from a spreadsheet's error, such as #N/A.
bool is_comment(std::string_view line);
/// As parse_item, but it says so if the cell seems to hold several numbers.
std::uint64_t parse_cell(std::string_view cell, ElementType type);

/// One number a line. It passes over blank lines, `# ` comments, and a title and a header before
/// the first number. `notes` gets a sentence for each of the last two.
Array parse_number_lines(std::string_view text, ElementType type, Names& notes);

}  // namespace gpuprim
