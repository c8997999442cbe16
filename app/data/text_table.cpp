#include "data/text_table.hpp"

#include <map>

#include "data/number_lines.hpp"

namespace gpuprim {

TextTable::TextTable(std::string_view text) : rest_(text) {
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    separator_ = separator;
    width_ = usual_width();
    if (width_ > 1) break;
  }
}

std::size_t TextTable::usual_width() const {
  constexpr std::size_t sampled_rows = 100;
  std::map<std::size_t, std::size_t> counts;
  std::size_t usual = 0;
  TextTable ahead = *this;
  for (std::size_t index = 0; index < sampled_rows; ++index) {
    const std::optional<Row> row = ahead.next();
    if (!row) break;
    // Titles come first, so a later row wins a tie.
    if (++counts[row->written_cells] >= counts[usual]) usual = row->written_cells;
  }
  return usual;
}

std::optional<TextTable::Row> TextTable::next() {
  while (!rest_.empty()) {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    if (is_comment(trimmed(line))) rest_.remove_prefix(line.size());
    if (Row row = read_row(); !row.cells.empty()) return row;
  }
  return std::nullopt;
}

TextTable::Row TextTable::read_row() {
  Row row{.line = line_};
  for (bool has_more = true; has_more;) {
    row.cells.push_back(read_cell());
    has_more = rest_.starts_with(separator_);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
  }
  ++line_;
  row.written_cells = row.cells.size();
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  if (is_spaced()) row.written_cells = row.cells.size();
  return row;
}

/// A quoted cell may hold separators, line ends and doubled quotes.
std::string TextTable::read_cell() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  std::string cell;
  while (rest_.starts_with('"')) {
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) break;
    cell += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    if (rest_.starts_with('"')) cell += '"';
  }
  line_ += std::ranges::count(cell, '\n');
  const std::size_t end =
      std::min(rest_.find_first_of(std::string{separator_, '\r', '\n'}), rest_.size());
  cell += rest_.substr(0, end);
  rest_.remove_prefix(end);
  return trimmed(cell);
}

}  // namespace gpuprim
