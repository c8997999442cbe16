#include <fmt/core.h>

#include "base/embedded.hpp"
#include "primitives/axis.hpp"
#include "report/formats.hpp"
#include "report/outcome.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

std::string escaped(const std::string& text) {
  const std::string plain = replaced(replaced(on_one_line(text), "&", "&amp;"), "\"", "&quot;");
  return replaced(replaced(plain, "<", "&lt;"), ">", "&gt;");
}

std::string paragraphs(const Names& lines) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("<p>{}</p>\n", escaped(line));
  return text;
}

/// On a narrow page each row becomes a block, in which a cell shows its `data-title`.
std::string table(const TextGrid& grid) {
  if (grid.rows.empty()) return "";
  const auto cell = [&](const char* tag, std::size_t index, const std::string& text) {
    const TextGrid::Column& column = grid.columns[index];
    return fmt::format(R"(<{0} data-title="{1}"{2}>{3}</{0}>)", tag, escaped(column.title),
                       column.is_number ? " class=number" : "", escaped(text));
  };
  std::string text = "<table class=grid><tr class=titles>";
  for (std::size_t i = 0; i < grid.columns.size(); ++i)
    text += cell("th", i, grid.columns[i].title);
  for (const Names& cells : grid.rows) {
    text += "</tr>\n<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) text += cell("td", i, cells[i]);
  }
  return text + "</tr></table>\n";
}

std::string section_html(const Section& section) {
  std::string text =
      fmt::format("<h2>{}</h2>\n{}", escaped(section.title), paragraphs(section.intro));
  for (const Entry& entry : section.entries) {
    text += fmt::format("<div class=entry><h3>{}</h3>\n{}{}</div>\n", escaped(entry.title),
                        paragraphs(entry.lines),
                        entry.command.empty() ? "" : "<pre>" + escaped(entry.command) + "</pre>");
  }
  return fmt::format("{}<div class=quiet>{}</div>\n{}{}", text, paragraphs(section.grid.legend()),
                     table(section.grid), paragraphs(section.notes));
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

std::string scripts() {
  std::string text = fmt::format("<script>{}</script>\n", asset("chart.min.js"));
  for (const char* name : {"common", "verdicts", "timings"})
    text += fmt::format("<script>{}</script>\n", asset(fmt::format("app/report/page/{}.js", name)));
  return text;
}

}  // namespace

std::string write_html(const Report& report) {
  std::string failures;
  std::string findings;
  std::string details;
  for (const Section& section : sections_of(report)) {
    const bool comes_first = section.title == failures_title;
    (comes_first ? failures : section.is_detail ? details : findings) += section_html(section);
  }
  const Outcome outcome = outcome_of(report);
  constexpr std::array tones{"good", "doubtful", "bad"};
  return fmt::format(
      R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{word}: {title}</title>
<style>{style}</style>
<header class={tone}><h1>{word}</h1><p>{reason}</p><p class=counts>{title}: {counts}</p></header>
<div class=quiet>{context}</div>
{failures}<div id="lead"></div>
{findings}<div id="charts"></div>
{details}<script id="report" data-axes="{axes}" type="application/json">{data}</script>
{scripts}</html>
)",
      fmt::arg("word", outcome.word), fmt::arg("title", escaped(report_title(report))),
      fmt::arg("style", asset("app/report/page/page.css")),
      fmt::arg("tone", tones.at(static_cast<std::size_t>(outcome.tone))),
      fmt::arg("reason", escaped(outcome.reason)),
      fmt::arg("counts", escaped(status_summary(report))),
      fmt::arg("context", paragraphs(context_of(report))), fmt::arg("failures", failures),
      fmt::arg("findings", findings), fmt::arg("details", details), fmt::arg("axes", data_axes()),
      fmt::arg("data", chart_data(report)), fmt::arg("scripts", scripts()));
}

}  // namespace gpuprim
