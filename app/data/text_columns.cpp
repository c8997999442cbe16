#include "data/text_columns.hpp"

#include "base/errors.hpp"
#include "data/number_lines.hpp"
#include "data/number_text.hpp"
#include "data/parts.hpp"
#include "data/text_table.hpp"

namespace gpuprim {
namespace {

using Row = TextTable::Row;

bool has_only_names(const Names& cells) {
  return std::ranges::all_of(
      cells, [](const std::string& cell) { return cell.empty() || is_header(cell); });
}

bool is_title(const Row& row, const Row& below, const TextTable& table) {
  if (!is_header(row.cells.front())) return false;
  if (below.cells.size() > 1 && has_only_names(below.cells)) return true;
  return row.cells.size() == 1 && table.width() > 1 &&
         (row.written_cells == 1 || std::ranges::none_of(below.cells, is_number));
}

/// A header has a name above a number. Or it is what pandas writes for columns that have no names.
bool names_columns(const Row& row, const Row& below) {
  bool counts_up = row.cells.front().empty() && below.cells.front() == "0";
  for (std::size_t index = 0; index < std::min(row.cells.size(), below.cells.size()); ++index) {
    if (is_header(row.cells[index]) && is_number(below.cells[index])) return true;
    counts_up = counts_up && (index == 0 || row.cells[index] == std::to_string(index - 1));
  }
  return counts_up || has_only_names(row.cells);
}

/// Moves past any titles and header. Returns a name for each column, empty where it has none.
Names read_column_names(TextTable& table, Names& notes) {
  for (TextTable ahead = table; const std::optional<Row> row = ahead.next(); table = ahead) {
    const Row below = TextTable(ahead).next().value_or(Row{.cells = {""}});
    if (is_title(*row, below, table)) {
      notes.push_back(fmt::format("line {} was taken as a title", row->line));
      continue;
    }
    if (!names_columns(*row, below)) break;
    table = ahead;
    notes.push_back(
        fmt::format("line {}, {}, was taken as a header", row->line, in_quotes(join(row->cells))));
    Names names = row->cells;
    names.resize(row->written_cells);
    return names;
  }
  return Names(table.width());
}

/// A spreadsheet's last row may sum the others. `rest` has the rows after it.
bool is_total(const Row& row, TextTable rest) {
  const std::string label = lower_case(row.cells.front());
  return (label == "total" || label == "totals" || label == "grand total") && !rest.next();
}

/// A stray or a missing separator would put another column's number in the chosen one.
void require_width(const Row& row, std::size_t columns, const TextTable& table) {
  const std::size_t least = table.is_spaced() ? columns : std::min(columns, table.width());
  if (row.cells.size() <= columns && row.written_cells >= least) return;
  throw InputError("it has {}, but the table has {}", counted(row.written_cells, "cell"),
                   counted(columns, "column"));
}

Array parse_column(std::string_view text, ElementType type, const std::string& part, Names& notes) {
  TextTable table(text);
  const Names names = read_column_names(table, notes);
  if (names.empty()) throw InputError("it holds no numbers");
  const Picked column = pick_column(names, part, "column");
  if (!column.rest.empty()) throw InputError("a column has no part {}", in_quotes(column.rest));
  if (is_whole_number(part) && part != std::to_string(column.index))
    notes.push_back(fmt::format("{} was taken as the name of column {}", part, column.index));
  const Array array(type, std::ranges::count(text, '\n') + std::ranges::count(text, '\r') + 1);
  std::size_t size = 0;
  std::size_t gaps = 0;
  while (const std::optional<Row> row = table.next()) {
    if (is_total(*row, table)) {
      notes.push_back(fmt::format("line {} was taken as a total, and left out", row->line));
      break;
    }
    try {
      require_width(*row, names.size(), table);
      if (column.index < row->cells.size() && !row->cells[column.index].empty()) {
        array.set_bits(size++, parse_cell(row->cells[column.index], type));
      } else {
        ++gaps;
      }
    } catch (const InputError& error) {
      throw InputError("line {}: {}", row->line, error.what());
    }
  }
  if (size == 0) throw InputError("the column holds no numbers");
  if (gaps != 0)
    notes.push_back(fmt::format("the column has {}, left out", counted(gaps, "empty cell")));
  return array.prefix(size);
}

}  // namespace

Array parse_text(std::string_view text, ElementType type, const std::string& part, Names& notes) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (!part.empty()) return parse_column(text, type, part, notes);
  try {
    return parse_number_lines(text, type, notes);
  } catch (const InputError& error) {
    TextTable table(text);
    if (table.width() < 2) throw;
    throw InputError("{}; for one column, {}", error.what(),
                     column_choices(read_column_names(table, notes)));
  }
}

}  // namespace gpuprim
