#include <fmt/core.h>

#include <utility>

#include "report/formats.hpp"
#include "report/outcome.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

class Terminal {
 public:
  explicit Terminal(const TableStyle& style) : style_(style) {}

  const std::string& text() const { return text_; }
  void skip_line() { text_ += '\n'; }

  void add(const std::string& line, std::size_t indent = 0) {
    for (const std::string& part : wrapped(line, room(indent)))
      text_ += std::string(indent, ' ') + part + '\n';
  }

  void add_all(const Names& lines, std::size_t indent = 0) {
    for (const std::string& line : lines) add(line, indent);
  }

  /// `code` is an ANSI attribute, such as 1 for bold.
  void add_marked(const std::string& line, std::string_view code) {
    const std::string lines = join(wrapped(line, room(0)), "\n");
    text_ += style_.has_colour ? fmt::format("\x1b[{}m{}\x1b[0m\n", code, lines) : lines + '\n';
  }

  /// Its lines end in backslashes, so that it can be pasted whole.
  void add_command(const std::string& command, std::size_t indent) {
    const std::string text = on_one_line(command);
    const auto width = room(indent + 2);
    std::string line;
    bool is_quoted = false;
    for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
      if (at < text.size() && text[at] == '\'' && (is_quoted || at == 0 || text[at - 1] != '\\'))
        is_quoted = !is_quoted;
      if (at < text.size() && (is_quoted || text.compare(at, 3, " --") != 0)) continue;
      if (width && !line.empty() && line.size() + at - start > *width)
        text_ += std::string(indent, ' ') + std::exchange(line, "") + " \\\n";
      line += text.substr(start, at - start);
      start = at;
    }
    text_ += std::string(indent, ' ') + line + '\n';
  }

  void add_grid(const TextGrid& grid) { text_ += aligned(grid, style_.width); }

 private:
  std::optional<std::size_t> room(std::size_t indent) const {
    if (!style_.width) return std::nullopt;
    return std::max(*style_.width, 2 * indent) - indent;
  }

  TableStyle style_;
  std::string text_;
};

void add_section(Terminal& out, const Section& section) {
  out.add_marked(section.title, "1");
  out.add_all(section.intro);
  for (const Entry& entry : section.entries) {
    out.add(entry.title);
    out.add_all(entry.lines, 2);
    if (entry.command.empty()) continue;
    out.add("To repeat it:", 2);
    out.add_command(entry.command, 4);
  }
  if (!section.grid.rows.empty()) {
    if (!section.intro.empty()) out.skip_line();
    out.add_grid(section.grid);
  }
  if (!section.notes.empty()) out.skip_line();
  out.add_all(section.notes);
  out.skip_line();
}

}  // namespace

std::string styled_table(const Report& report, const TableStyle& style) {
  constexpr std::array bold_green_yellow_red{"1;32", "1;33", "1;31"};
  const Outcome outcome = outcome_of(report);
  const char* colour = bold_green_yellow_red.at(static_cast<std::size_t>(outcome.tone));
  Terminal out(style);
  out.add_marked(outcome.headline(), colour);
  out.add_all(context_of(report));
  out.skip_line();
  for (const Section& section : sections_of(report)) add_section(out, section);
  // The first line of a long table has scrolled away by now.
  out.add_marked(status_summary(report), colour);
  return out.text();
}

}  // namespace gpuprim
