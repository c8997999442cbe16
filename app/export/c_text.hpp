#pragma once

// Text for the C files that an export has.

#include <string>

#include "base/text.hpp"

namespace gpuprim {

/// Each exported text file has these words near its start, which is how a later export knows that
/// it may replace the file.
inline constexpr std::string_view export_mark = "Written by gpuprim";

/// Letters, digits and underscores, in lower case.
std::string identifier_for(std::string_view text);
/// Throws InputError unless the text can start a name in C and in C++.
void require_identifier(const std::string& text);

/// A comment of wrapped paragraphs. One that starts with a space is a line that stays as it is.
std::string c_comment(const Names& paragraphs);
std::string c_string(std::string_view text);
/// The items of an initializer, with so many on each line.
std::string c_list(const Names& items, std::size_t per_line);

/// The file `name` of export/c, with `prefix_` and `PREFIX_` replaced, and each `@KEY@` by its
/// value. The lines from `@IF KEY@` to `@END@` stay only if there is such a key.
std::string filled_template(const std::string& name, const std::string& prefix,
                            const Params& values);

}  // namespace gpuprim
