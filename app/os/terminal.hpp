#pragma once

#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>

namespace gpuprim {

/// The width in columns, if `stream` is a terminal that can redraw a line.
std::optional<std::size_t> terminal_width(std::FILE* stream);

/// Whether `stream` is a terminal and NO_COLOR is not set.
bool wants_colour(std::FILE* stream);

/// Shell-style matching with `*`, `?` and `[…]`, in any letter case. `*` also matches `/`.
bool matches_glob(const std::string& glob, const std::string& text);

}  // namespace gpuprim
