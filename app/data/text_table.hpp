#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace gpuprim {

/// Reads the rows of a text whose cells are separated by tabs, semicolons, commas, bars or spaces.
class TextTable {
 public:
  struct Row {
    std::size_t line = 0;
    /// Without their quotes, and without the empty ones at the end.
    Names cells;
    /// With those.
    std::size_t written_cells = 0;
  };

  /// Takes the first of those separators that divides most of the first rows.
  explicit TextTable(std::string_view text);

  /// It passes over empty rows and comments.
  std::optional<Row> next();
  /// What most of the first rows have as their `written_cells`.
  std::size_t width() const { return width_; }
  /// Whether runs of spaces separate the cells, so that an empty one leaves no trace.
  bool is_spaced() const { return separator_ == ' '; }

 private:
  Row read_row();
  std::string read_cell();
  std::size_t usual_width() const;

  std::string_view rest_;
  std::size_t line_ = 1;
  char separator_ = ' ';
  std::size_t width_ = 0;
};

}  // namespace gpuprim
