#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "data/array.hpp"

namespace gpuprim {

/// The numbers in the column that `part` names, or with no `part` one number a line. `notes` gets a
/// sentence for each thing that it assumed.
Array parse_text(std::string_view text, ElementType type, const std::string& part, Names& notes);

}  // namespace gpuprim
