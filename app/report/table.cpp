#include "report/formats.hpp"
#include "report/sections.hpp"

namespace gpuprim {

std::string write_table(const Report& report) {
  std::string text;
  const auto add_lines = [&](const Names& lines) {
    for (const std::string& line : lines) text += on_one_line(line) + '\n';
  };
  for (const Section& section : sections_of(report)) {
    add_lines({section.title});
    add_lines(section.intro);
    if (!section.grid.rows.empty()) text += '\n' + aligned(section.grid);
    if (!section.notes.empty()) text += '\n';
    add_lines(section.notes);
    text += '\n';
  }
  return text + status_summary(report) + '\n';
}

}  // namespace gpuprim
