#pragma once

#include <string_view>

#include "base/text.hpp"
#include "data/array.hpp"

namespace gpuprim {

/// One number a line. It passes over blank lines, `# ` comments, and a title and a header before
/// the first number. `notes` gets a sentence for each of the last two.
Array parse_number_lines(std::string_view text, ElementType type, Names& notes);

}  // namespace gpuprim
