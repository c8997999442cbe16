#include "report/grid.hpp"

#include <fmt/core.h>

namespace gpuprim {
namespace {

std::size_t characters(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

TextGrid TextGrid::without_empty_columns() const {
  TextGrid kept{.rows = std::vector<Names>(rows.size())};
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::all_of(rows, [&](const Names& row) { return row[column].empty(); })) continue;
    kept.columns.push_back(columns[column]);
    for (std::size_t row = 0; row < rows.size(); ++row) kept.rows[row].push_back(rows[row][column]);
  }
  return kept;
}

std::string aligned(const TextGrid& grid) {
  std::vector<Names> lines(1);
  for (const TextGrid::Column& column : grid.columns) lines[0].push_back(column.title);
  lines.insert(lines.end(), grid.rows.begin(), grid.rows.end());
  std::vector<std::size_t> widths(grid.columns.size());
  for (const Names& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], characters(cells[i]));
  }
  std::string text;
  for (const Names& cells : lines) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - characters(cells[i]), ' ');
      line += (grid.columns[i].is_number ? padding + cells[i] : cells[i] + padding) + "  ";
    }
    text += on_one_line(line.erase(line.find_last_not_of(' ') + 1)) + '\n';
  }
  return text;
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return text;
}

}  // namespace gpuprim
