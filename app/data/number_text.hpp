#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "data/element_type.hpp"

namespace gpuprim {

/// The bits of the item that `text` spells. Throws InputError if the type cannot hold it.
std::uint64_t parse_item(ElementType type, std::string_view text);

/// The shortest text that parse_item reads back as the same number.
std::string item_text(ElementType type, std::uint64_t bits);

/// The same, with a negative zero as "-0.0", since JSON readers take "-0" for the integer 0.
std::string json_number_text(ElementType type, std::uint64_t bits);

/// Whether `text` is a number in any type.
bool is_number(std::string_view text);

}  // namespace gpuprim
