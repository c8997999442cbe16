#include "report/sections.hpp"

#include <fmt/core.h>

namespace gpuprim {
namespace {

/// Such as "2026-03-01 02:00 UTC".
std::string minute_text(const std::string& started) {
  constexpr std::size_t to_the_minute = 16;
  return replaced(started.substr(0, to_the_minute), "T", " ") + " UTC";
}

std::string runs_text(const Report& report) {
  Names hosts;
  for (const Run& run : report.runs) add_distinct(hosts, run.host);
  const std::string started = std::ranges::min(report.runs, {}, &Run::started).started;
  const std::string labels = params_text(report.labels());
  return fmt::format("Started {} on {}{}", minute_text(started),
                     hosts.size() == 1 ? hosts.front() : counted(hosts.size(), "host"),
                     labels.empty() ? "" : ", with " + labels);
}

std::string side_text(const Report& report, const std::string& key) {
  if (report.runs.empty() || !report.runs.front().sides.contains(key)) return "";
  const SideSettings& side = report.runs.front().sides.at(key);
  Names parts;
  for (const std::string& part :
       {params_text(side.environment), side.executable, params_text(side.set)})
    add_distinct(parts, part);
  return parts.empty() ? "" : ", with " + join(parts, " ");
}

}  // namespace

Names context_of(const Report& report) {
  Names lines;
  for (const Device& device : report.devices) {
    const bool needs_key = report.devices.size() > 1 && !report.trends;
    lines.push_back((needs_key ? device.key + ": " : "") + device_title(device) +
                    side_text(report, device.key));
  }
  if (!report.runs.empty()) lines.push_back(runs_text(report));
  if (std::ranges::any_of(report.devices, &Device::is_software))
    lines.push_back(fmt::format("Note: {}.", software_notice));
  for (const std::string& gap : report.gaps) lines.push_back("incomplete: " + gap);
  for (const std::string& warning : report.warnings) lines.push_back("warning: " + warning);
  return lines;
}

std::vector<Section> sections_of(const Report& report) {
  std::vector<Section> sections{failures_section(report)};
  if (report.comparisons) sections.push_back(comparison_section(report, *report.comparisons));
  if (report.trends) sections.push_back(history_section(report, *report.trends));
  if (report.subgroups) sections.push_back(subgroups_section(report, *report.subgroups));
  if (!report.winners.empty()) sections.push_back(winners_section(report));
  sections.push_back(known_section(report));
  for (const Device& device : report.devices) {
    if (!report.trends) sections.push_back(results_section(report, device));
  }
  if (report.largest_n != 0 || !report.left_out.empty()) {
    Section& coverage = sections.emplace_back(
        Section{"Coverage", {fmt::format("The largest n that passed is {}.", report.largest_n)}});
    for (const std::string& part : report.left_out)
      coverage.intro.push_back("Left out for " + part);
  }
  std::erase_if(sections, [](const Section& section) { return section.is_empty(); });
  return sections;
}

std::string report_title(const Report& report) {
  return report.name.empty() ? "gpuprim" : "gpuprim: " + report.name;
}

std::string device_title(const Device& device) {
  return fmt::format("{} ({}, {}{})", device.name, device.type, device.driver,
                     device.queue.empty() ? "" : ", " + device.queue + " queue");
}

std::string params_text(const Params& params) {
  Names words;
  for (const auto& [name, value] : params) words.push_back(fmt::format("{}={}", name, value));
  return join(words, " ");
}

std::string verdict_text(Verdict verdict, bool expected_to_fail) {
  const bool is_excused = expected_to_fail && verdict <= Verdict::slower;
  return fmt::format("{}{}", name_of(verdict), is_excused ? " (expected)" : "");
}

void TimeColumn::add(std::optional<double> microseconds) {
  if (microseconds) shortest_us_ = std::min(shortest_us_.value_or(*microseconds), *microseconds);
}

std::string TimeColumn::text(std::optional<double> microseconds) const {
  if (!microseconds) return "";
  const double shortest = shortest_us_.value_or(*microseconds);
  if (shortest < 100) return fmt::format("{:.2f} µs", *microseconds);
  if (shortest < 100'000) return fmt::format("{:.1f} µs", *microseconds);
  return fmt::format("{:.1f} ms", *microseconds / 1000);
}

std::string time_text(double microseconds) { return TimeColumn().text(microseconds); }

}  // namespace gpuprim
