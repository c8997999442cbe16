#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"

namespace gpuprim {

/// A table of text, which each format draws in its own way.
struct TextGrid {
  struct Column {
    std::string title;
    bool is_number = false;
  };

  std::vector<Column> columns;
  std::vector<Names> rows;

  TextGrid without_empty_columns() const;
};

/// With spaces, for a terminal.
std::string aligned(const TextGrid& grid);

/// Control characters become spaces, so that users' text cannot steer a terminal or break a row.
std::string on_one_line(std::string text);

}  // namespace gpuprim
