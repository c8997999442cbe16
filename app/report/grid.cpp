#include "report/grid.hpp"

#include <fmt/core.h>

#include <numeric>

#include "data/document.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t gap = 2;
/// A column of text is never made narrower than this.
constexpr std::size_t narrowest = 12;
/// Columns are left out only until the widest would get this many characters.
constexpr std::size_t comfortable = 28;

bool starts_character(unsigned char byte) { return (byte & 0xC0) != 0x80; }
std::size_t characters(const std::string& utf8) {
  return std::ranges::count_if(utf8, starts_character);
}

/// The bytes of the first `count` characters.
std::size_t bytes_of_first(const std::string& utf8, std::size_t count) {
  std::size_t at = 0;
  while (at < utf8.size() && (!starts_character(utf8[at]) || count-- > 0)) ++at;
  return at;
}

void erase_column(TextGrid& grid, std::ptrdiff_t column) {
  grid.columns.erase(grid.columns.begin() + column);
  for (Names& row : grid.rows) row.erase(row.begin() + column);
}

std::vector<std::size_t> natural_widths(const TextGrid& grid) {
  std::vector<std::size_t> widths;
  for (std::size_t column = 0; column < grid.columns.size(); ++column) {
    std::size_t width = characters(grid.columns[column].title);
    for (const Names& row : grid.rows) width = std::max(width, characters(row[column]));
    widths.push_back(width);
  }
  return widths;
}

std::size_t total_width(const std::vector<std::size_t>& widths) {
  return std::accumulate(widths.begin(), widths.end(), gap * (widths.size() - 1));
}

/// Returns the titles of the columns that it left out.
Names drop_to_fit(TextGrid& grid, std::size_t width) {
  Names dropped;
  while (true) {
    std::vector<std::size_t> widths = natural_widths(grid);
    for (std::size_t& each : widths) each = std::min(each, comfortable);
    const auto next = std::ranges::max_element(grid.columns, {}, &TextGrid::Column::dispensable);
    if (total_width(widths) <= width || next->dispensable == 0) return dropped;
    dropped.push_back(next->title);
    erase_column(grid, next - grid.columns.begin());
  }
}

std::string row_text(const TextGrid& grid, const Names& cells,
                     const std::vector<std::size_t>& widths) {
  std::vector<Names> parts;
  parts.reserve(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) parts.push_back(wrapped(cells[i], widths[i]));
  std::string text;
  for (std::size_t row = 0; row < std::ranges::max(parts, {}, &Names::size).size(); ++row) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string cell = row < parts[i].size() ? parts[i][row] : "";
      const std::string padding(widths[i] - characters(cell), ' ');
      line += (grid.columns[i].is_number ? padding + cell : cell + padding) + std::string(gap, ' ');
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace

TextGrid TextGrid::without_empty_columns() const {
  TextGrid kept = *this;
  for (std::ptrdiff_t column = std::ssize(columns); column-- > 0;) {
    if (std::ranges::all_of(rows, [&](const Names& row) { return row[column].empty(); }))
      erase_column(kept, column);
  }
  return kept;
}

Names TextGrid::legend() const {
  Names lines;
  for (const Column& column : columns) {
    if (!column.meaning.empty()) lines.push_back(column.title + ": " + column.meaning);
  }
  return lines;
}

std::string aligned(const TextGrid& grid, std::optional<std::size_t> width) {
  TextGrid shown = grid;
  const Names dropped = width ? drop_to_fit(shown, *width) : Names();
  std::vector<std::size_t> widths = natural_widths(shown);
  while (width && total_width(widths) > *width && std::ranges::max(widths) > narrowest)
    --*std::ranges::max_element(widths);

  Names titles;
  for (const TextGrid::Column& column : shown.columns) titles.push_back(column.title);
  std::string text = row_text(shown, titles, widths);
  for (const Names& row : shown.rows) text += row_text(shown, row, widths);

  Names legend = shown.legend();
  if (!dropped.empty())
    legend.push_back(fmt::format("A wider terminal also shows: {}.", join(dropped)));
  if (!legend.empty()) text += '\n';
  for (const std::string& line : legend) text += join(wrapped(line, width), "\n") + '\n';
  return text;
}

Names wrapped(const std::string& text, std::optional<std::size_t> width) {
  std::string rest = on_one_line(text);
  Names lines;
  while (width && characters(rest) > std::max<std::size_t>(*width, 1)) {
    const std::size_t fits = bytes_of_first(rest, std::max<std::size_t>(*width, 1));
    std::size_t end = rest.rfind(' ', fits);
    if (end == std::string::npos || end < fits / 3) end = rest.rfind('/', fits);
    if (end == std::string::npos || end == 0) end = fits;
    lines.push_back(rest.substr(0, end));
    rest.erase(0, rest.find_first_not_of(' ', end));
  }
  lines.push_back(rest);
  return lines;
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return valid_text(text);
}

}  // namespace gpuprim
