#include "base/text.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <numeric>

#include "base/errors.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t longest_quote = 60;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t swapped = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({swapped, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string each_letter(std::string_view text, int (*change)(int)) {
  std::string result(text);
  for (char& letter : result)
    letter = static_cast<char>(change(static_cast<unsigned char>(letter)));
  return result;
}

}  // namespace

bool is_utf16(std::string_view file) {
  if (file.starts_with("\xFF\xFE") || file.starts_with("\xFE\xFF")) return true;
  const auto has_letters_at = [&](std::size_t at) {
    return file[at] > 0 && file[at + 2] > 0 && file[1 - at] == 0 && file[3 - at] == 0;
  };
  return file.size() >= 4 && (has_letters_at(0) || has_letters_at(1));
}

void require_utf8(std::string_view file) {
  if (is_utf16(file)) throw InputError("it is UTF-16, and not UTF-8 text; save it as UTF-8");
  if (file.find('\0') != std::string_view::npos)
    throw InputError("not UTF-8 text; save it as UTF-8");
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::string lower_case(std::string_view text) { return each_letter(text, std::tolower); }
std::string upper_case(std::string_view text) { return each_letter(text, std::toupper); }

Names split(std::string_view text, char separator) {
  Names parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

Names words_in(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  return split(text, ' ');
}

std::string join(const Names& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool is_whole_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string normal_name(std::string_view name) {
  std::string normal = lower_case(trimmed(name));
  std::ranges::replace(normal, '_', '-');
  return normal;
}

std::string parameter_name(std::string_view written) {
  return replaced(normal_name(written), "-", "_");
}

std::string choose_name(std::string_view what, std::string_view name, const Names& choices) {
  if (has(choices, name)) return std::string(name);
  const std::string wanted = normal_name(name);
  for (const std::string& choice : choices) {
    if (normal_name(choice) == wanted) return choice;
  }
  if (choices.empty()) throw InputError("unknown {} {}; there are none", what, in_quotes(name));
  const auto nearest = std::ranges::min_element(choices, {}, [&](const std::string& choice) {
    return edit_distance(wanted.substr(0, longest_quote), normal_name(choice));
  });
  throw InputError("unknown {} {} (nearest: {}); choose from {}", what, in_quotes(name), *nearest,
                   join(choices));
}

std::string in_quotes(std::string_view text) {
  std::string shown;
  for (const char letter : text.substr(0, longest_quote)) {
    const auto code = static_cast<unsigned char>(letter);
    shown += std::isprint(code) != 0 ? std::string(1, letter) : fmt::format("\\x{:02x}", code);
  }
  return fmt::format("'{}{}'", shown, text.size() > longest_quote ? "..." : "");
}

std::string shell_word(const std::string& text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || has(std::string_view("+,-./:=_%@"), letter);
  });
  return plain ? text : "'" + replaced(text, "'", "'\\''") + "'";
}

std::string counted(std::size_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", count, singular)
                        : fmt::format("{} {}", count, plural);
}

std::string byte_size_text(std::uint64_t bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 999.5 && unit + 1 < units.size(); ++unit) size /= 1000;
  return fmt::format("{:.3g} {}", size, units.at(unit));
}

}  // namespace gpuprim
