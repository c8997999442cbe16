#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace gpuprim {

/// A table of text, which each format draws in its own way.
struct TextGrid {
  struct Column {
    std::string title;
    bool is_number = false;
    /// For the legend, where the title does not explain itself.
    std::string meaning;
    /// A narrow terminal leaves out the column with the highest number first, and never one with 0.
    int dispensable = 0;
  };

  std::vector<Column> columns;
  std::vector<Names> rows;

  TextGrid without_empty_columns() const;
  /// A line for each column that has a meaning.
  Names legend() const;
};

/// With spaces, for a terminal, and followed by its legend. To fit `width`, it leaves out
/// dispensable columns, and then breaks the cells of the widest column over several lines.
std::string aligned(const TextGrid& grid, std::optional<std::size_t> width = {});

/// Lines of at most `width` characters, which end after a space, else after a slash, else anywhere.
Names wrapped(const std::string& text, std::optional<std::size_t> width);

/// Control characters become spaces, so that users' text cannot steer a terminal or break a row.
/// The rest becomes `valid_text`.
std::string on_one_line(std::string text);

}  // namespace gpuprim
