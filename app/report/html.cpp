#include <fmt/core.h>

#include "base/embedded.hpp"
#include "primitives/axis.hpp"
#include "report/formats.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

std::string escaped(const std::string& text) {
  return replaced(replaced(replaced(on_one_line(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string paragraphs(const Names& lines) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("<p>{}</p>\n", escaped(line));
  return text;
}

std::string table(const TextGrid& grid) {
  if (grid.rows.empty()) return "";
  const auto cell = [&](const char* tag, std::size_t column, const std::string& text) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       grid.columns[column].is_number ? " class=number" : "", escaped(text));
  };
  std::string text = "<div class=scroll><table><tr>";
  for (std::size_t i = 0; i < grid.columns.size(); ++i)
    text += cell("th", i, grid.columns[i].title);
  for (const Names& cells : grid.rows) {
    text += "</tr>\n<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) text += cell("td", i, cells[i]);
  }
  return text + "</tr></table></div>\n";
}

/// The charts need no samples, which are most of a report's size.
std::string chart_data(Report report) {
  for (Result& result : report.results) {
    if (result.timing) result.timing->samples_us.clear();
  }
  return replaced(write_json(report), "<", "\\u003c");  // or a string could end the script
}

std::string data_axes() {
  Names names;
  for (const Axis& axis : all_axes()) {
    if (axis.scope != Axis::Scope::implementation && axis.name != "n") names.push_back(axis.name);
  }
  return join(names, " ");
}

std::string_view asset(std::string_view name) { return embedded_file(name).value_or(""); }

}  // namespace

std::string write_html(const Report& report) {
  std::string sections;
  for (const Section& section : sections_of(report)) {
    sections +=
        fmt::format("<h2>{}</h2>\n{}{}{}", escaped(section.title), paragraphs(section.intro),
                    table(section.grid), paragraphs(section.notes));
  }
  const bool on_software = std::ranges::any_of(report.devices, &Device::is_software);
  return fmt::format(
      R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}<main id="charts"></main>
{3}<script id="report" data-axes="{7}" type="application/json">{4}</script>
<script>{5}</script>
<script>{6}</script>
</html>
)",
      escaped(report_title(report)), asset("app/report/page.css"),
      paragraphs({status_summary(report) +
                  (on_software ? ". Times from a software device are not GPU timings." : "")}),
      sections, chart_data(report), asset("chart.min.js"), asset("app/report/page.js"),
      data_axes());
}

}  // namespace gpuprim
