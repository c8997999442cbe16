#include "data/input_file.hpp"

#include <xxhash.h>

#include <cstring>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "data/npy.hpp"
#include "data/number_text.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

Array parse_raw(std::string_view file, ElementType type) {
  if (file.size() % bytes_of(type) != 0) {
    throw InputError("its {} bytes are not a whole number of {} items of {} bytes", file.size(),
                     name_of(type), bytes_of(type));
  }
  if (file.empty()) throw InputError("it is empty");
  Array array(type, file.size() / bytes_of(type));
  std::memcpy(array.bytes().data(), file.data(), file.size());
  return array;
}

/// A header starts as a name does. Anything else might be a damaged or missing number, which must
/// not vanish.
bool is_header(std::string_view line) {
  const std::size_t start = line.find_first_not_of("\"'");
  if (start == std::string_view::npos) return false;
  const std::string word =
      lower_case(line.substr(start, line.find_first_of("\"',; \t", start) - start));
  return std::isalpha(static_cast<unsigned char>(line[start])) != 0 && !is_number(word) &&
         !has(Names{"na", "n/a", "null", "none"}, word);
}

/// The space tells it from a spreadsheet's error, such as #N/A.
bool is_comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

std::uint64_t parse_line(std::string_view line, ElementType type) {
  if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) {
    line = line.substr(1, line.size() - 2);
  }
  if (line.find(',') != std::string_view::npos) {
    throw InputError(
        "{} has a comma: a decimal comma, a thousands separator or several columns; write one "
        "number a line, with a decimal point",
        in_quotes(line));
  }
  if (line.find_first_of("; \t") != std::string_view::npos) {
    throw InputError("{} has several columns; write one number a line", in_quotes(line));
  }
  return parse_item(type, line);
}

}  // namespace

Array parse_number_lines(std::string_view text, ElementType type) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("not UTF-8 text; raw data needs the ending .bin, NumPy data .npy");
  }
  const Array array(type, std::ranges::count(text, '\n') + std::ranges::count(text, '\r') + 1);
  std::size_t size = 0;
  bool header_seen = false;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string line = trimmed(text.substr(start, end - start));
    start = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
    if (line.empty() || is_comment(line)) continue;
    if (size == 0 && is_header(line) && !std::exchange(header_seen, true)) {
      continue;
    }
    try {
      array.set_bits(size++, parse_line(line, type));
    } catch (const InputError& error) {
      throw InputError("line {}: {}", number, error.what());
    }
  }
  if (size == 0) throw InputError("it holds no numbers");
  return array.prefix(size);
}

bool states_its_type(const std::string& path) { return lower_case(path).ends_with(".npy"); }

Array read_input_file(const std::string& path, std::optional<ElementType> type) {
  const std::string file = read_file(path);
  return at_place(path, [&] {
    if (states_its_type(path)) return parse_npy(file);
    if (is_npy(file)) throw InputError("it holds NumPy data, so its name must end in .npy");
    if (!type) {
      throw InputError("the file does not say what it holds; give a type, one of {}",
                       join(names_from(element_type_names)));
    }
    return lower_case(path).ends_with(".bin") ? parse_raw(file, *type)
                                              : parse_number_lines(file, *type);
  });
}

std::string content_hash(const Array& array) {
  return fmt::format("xxh3:{:016x}", XXH3_64bits(array.bytes().data(), array.size_bytes()));
}

}  // namespace gpuprim
