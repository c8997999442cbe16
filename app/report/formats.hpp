#pragma once

#include <string>

#include "report/report.hpp"

namespace gpuprim {

/// What a terminal allows a table. A file or a pipe has neither a width nor colours.
struct TableStyle {
  std::optional<std::size_t> width;
  bool has_colour = false;
};

std::string styled_table(const Report& report, const TableStyle& style);
inline std::string write_table(const Report& report) { return styled_table(report, {}); }
std::string write_json(const Report& report);
std::string write_csv(const Report& report);
std::string write_markdown(const Report& report);
std::string write_junit(const Report& report);
std::string write_google_benchmark(const Report& report);
std::string write_html(const Report& report);

/// Reads a journal, or what write_json wrote in this release or an earlier one.
Report read_report(const std::string& path);

struct Format {
  std::string name;
  std::string ending;
  std::string (*write)(const Report&);
};

Names format_names();
/// These throw InputError.
const Format& format_named(const std::string& name);
const Format& format_for_path(const std::string& path);

}  // namespace gpuprim
