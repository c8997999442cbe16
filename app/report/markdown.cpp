#include <fmt/core.h>

#include "report/formats.hpp"
#include "report/outcome.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

std::string markdown_escaped(const std::string& text) {
  std::string result;
  for (const char letter : on_one_line(text)) {
    if (letter == '<' || letter == '>' || letter == '&') {
      result += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (has(std::string_view("\\`*_[]|~#$"), letter)) result += '\\';
    result += letter;
  }
  return result;
}

std::string row(Names cells) {
  std::ranges::transform(cells, cells.begin(), markdown_escaped);
  return "| " + join(cells, " | ") + " |\n";
}

std::string markdown_table(const TextGrid& grid) {
  if (grid.rows.empty()) return "";
  Names titles;
  Names rules;
  for (const TextGrid::Column& column : grid.columns) {
    titles.push_back(column.title);
    rules.emplace_back(column.is_number ? "--:" : "---");
  }
  std::string text = "\n" + row(titles) + row(rules);
  for (const Names& cells : grid.rows) text += row(cells);
  return text;
}

std::string list(const Names& lines) {
  std::string text = lines.empty() ? "" : "\n";
  for (const std::string& line : lines) text += "- " + markdown_escaped(line) + '\n';
  return text;
}

std::string entry_text(const Entry& entry) {
  // An indented block of code needs no escapes, but would belong to a list just above it.
  const std::string command =
      entry.command.empty() ? "" : "\nTo repeat it:\n\n    " + on_one_line(entry.command) + '\n';
  return "\n**" + markdown_escaped(entry.title) + "**\n" + list(entry.lines) + command;
}

}  // namespace

std::string write_markdown(const Report& report) {
  constexpr std::array green_yellow_red{"🟢", "🟡", "🔴"};
  const Outcome outcome = outcome_of(report);
  std::string text = fmt::format(
      "## {} {}\n\n{}: **{}**\n{}", green_yellow_red.at(static_cast<std::size_t>(outcome.tone)),
      markdown_escaped(outcome.headline()), markdown_escaped(report_title(report)),
      markdown_escaped(status_summary(report)), list(context_of(report)));
  for (const Section& section : sections_of(report)) {
    text += "\n### " + markdown_escaped(section.title) + '\n' + list(section.intro);
    for (const Entry& entry : section.entries) text += entry_text(entry);
    Names below = section.grid.legend();
    below.insert(below.end(), section.notes.begin(), section.notes.end());
    text += markdown_table(section.grid) + list(below);
  }
  return text;
}

}  // namespace gpuprim
