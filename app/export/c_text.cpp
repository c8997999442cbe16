#include "export/c_text.hpp"

#include <cctype>
#include <functional>
#include <sstream>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "report/grid.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t comment_width = 96;

bool is_name_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

std::string with_values(const std::string& line, const Params& values) {
  std::string text;
  std::size_t done = 0;
  for (std::size_t start = line.find('@'); start != std::string::npos;
       start = line.find('@', done)) {
    const std::size_t end = line.find('@', start + 1);
    text += line.substr(done, start - done) + values.at(line.substr(start + 1, end - start - 1));
    done = end + 1;
  }
  return text + line.substr(done);
}

}  // namespace

std::string identifier_for(std::string_view text) {
  std::string name = lower_case(text);
  std::ranges::replace_if(name, std::not_fn(is_name_letter), '_');
  return name;
}

void require_identifier(const std::string& text) {
  constexpr std::size_t longest = 100;
  if (text.size() > longest || !std::ranges::all_of(text, is_name_letter) ||
      std::isalpha(static_cast<unsigned char>(text.front())) == 0) {
    throw InputError(
        "{} cannot start a name in C; use up to {} letters, digits and underscores, with a letter "
        "first",
        in_quotes(text), longest);
  }
}

std::string c_comment(const Names& paragraphs) {
  std::string text = "/*\n";
  for (std::string paragraph : paragraphs) {
    // These would end the comment, nest one, or make a trigraph.
    for (const auto& [from, to] : {std::pair("*/", "* /"), {"/*", "/ *"}, {"??", "? ? "}})
      paragraph = replaced(paragraph, from, to);
    paragraph = on_one_line(paragraph);
    const bool stays = paragraph.empty() || paragraph.starts_with(' ');
    for (const std::string& line : stays ? Names{paragraph} : wrapped(paragraph, comment_width))
      text += line.empty() ? " *\n" : " * " + line + '\n';
  }
  return text + " */";
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char letter : text) {
    const bool is_plain =
        std::isprint(letter) != 0 && letter != '"' && letter != '\\' && letter != '?';
    literal +=
        is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03o}", letter);
  }
  return literal + '"';
}

std::string c_list(const Names& items, std::size_t per_line) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index)
    text += (index % per_line == 0 ? "\n  " : " ") + items[index] + ',';
  return text + '\n';
}

std::string filled_template(const std::string& name, const std::string& prefix,
                            const Params& values) {
  std::string source(embedded_file("app/export/c/" + name).value());
  source = replaced(replaced(source, "prefix_", "@lower@"), "PREFIX_", "@upper@");
  Params all = values;
  all.insert({{"lower", prefix + '_'}, {"upper", upper_case(prefix) + '_'}});
  std::istringstream lines(source);
  std::string text;
  bool is_kept = true;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("@IF ") || line == "@END@") {
      is_kept = line == "@END@" || all.contains(line.substr(4, line.size() - 5));
    } else if (is_kept) {
      const std::string filled = with_values(line, all);
      if (line.empty() || !filled.empty()) text += filled + (filled.ends_with('\n') ? "" : "\n");
    }
  }
  return text;
}

}  // namespace gpuprim
