#include "data/number_lines.hpp"

#include "base/errors.hpp"
#include "data/number_text.hpp"

namespace gpuprim {
namespace {

/// The first byte of a character in UTF-8 gives its block. Those left out here hold symbols, such
/// as the minus sign, infinity, currencies and full-width digits.
bool starts_with_letter(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  return std::isalpha(first) != 0 || text.starts_with("µ") ||
         (first >= 0xC3 && first <= 0xED && first != 0xE2);
}

/// A title may stand above the column's name. But after a name of one word, a line such as "about
/// 5" is more likely a damaged number.
bool can_follow(const Names& headers, const std::string& cell) {
  if (headers.size() != 1) return headers.empty();
  return has(headers.front(), ' ') || std::ranges::none_of(split(cell, ' '), is_number);
}

/// A spreadsheet quotes its cells, and writes separators for the empty ones after them.
std::string first_cell(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(",; \t") + 1);
  const bool is_quoted = line.size() >= 2 && line.starts_with('"') && line.ends_with('"');
  return trimmed(is_quoted ? line.substr(1, line.size() - 2) : line);
}

}  // namespace

bool is_header(std::string_view line) {
  const std::size_t start = line.find_first_not_of("\"'");
  if (start == std::string_view::npos) return false;
  const std::string word =
      lower_case(line.substr(start, line.find_first_of("\"',; \t", start) - start));
  return starts_with_letter(line.substr(start)) && !is_number(word) &&
         !has(Names{"na", "n/a", "null", "none"}, word);
}

bool is_comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

std::uint64_t parse_cell(std::string_view cell, ElementType type) {
  if (cell.find(',') != std::string_view::npos) {
    throw InputError(
        "{} has a comma: a decimal comma, a thousands separator or several columns; write numbers "
        "with a decimal point and no separator",
        in_quotes(cell));
  }
  if (cell.find_first_of("; \t") != std::string_view::npos) {
    throw InputError("{} has several columns", in_quotes(cell));
  }
  return parse_item(type, cell);
}

Array parse_number_lines(std::string_view text, ElementType type, Names& notes) {
  const Array array(type, std::ranges::count(text, '\n') + std::ranges::count(text, '\r') + 1);
  std::size_t size = 0;
  Names headers;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string line = trimmed(text.substr(start, end - start));
    start = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
    const std::string cell = first_cell(line);
    if (cell.empty() || is_comment(line)) continue;
    if (size == 0 && is_header(cell) && can_follow(headers, cell)) {
      headers.push_back(cell);
      notes.push_back(fmt::format("line {}, {}, was taken as a header", number, in_quotes(cell)));
      continue;
    }
    try {
      array.set_bits(size++, parse_cell(cell, type));
    } catch (const InputError& error) {
      throw InputError("line {}: {}", number, error.what());
    }
  }
  if (size == 0) throw InputError("it holds no numbers");
  return array.prefix(size);
}

}  // namespace gpuprim
