#include "report/formats.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

std::string escaped(const std::string& text) {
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
  std::ranges::transform(cells, cells.begin(), escaped);
  return "| " + join(cells, " | ") + " |\n";
}

std::string table(const TextGrid& grid) {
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
  for (const std::string& line : lines) text += "- " + escaped(line) + '\n';
  return text;
}

}  // namespace

std::string write_markdown(const Report& report) {
  std::string text =
      "## " + escaped(report_title(report)) + "\n\n**" + escaped(status_summary(report)) + "**\n";
  for (const Section& section : sections_of(report)) {
    text += "\n### " + escaped(section.title) + '\n' + list(section.intro) + table(section.grid) +
            list(section.notes);
  }
  return text;
}

}  // namespace gpuprim
