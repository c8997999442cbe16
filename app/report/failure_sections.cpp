// What failed, and what the lists of known failures say of it.
#include <fmt/core.h>

#include "report/causes.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t most_listed = 20;

Entry entry_for(const Report& report, const std::vector<const Result*>& failures) {
  const Result& first = *failures.front();
  Entry entry{
      .title = fmt::format("{}{}: {}{}, in {}", name_of(first.status),
                           first.expected_to_fail ? " (expected)" : "", implementation_of(first),
                           report.devices.size() > 1 ? " on " + first.device : "",
                           counted(failures.size(), "case")),
      .command = first.command};
  const std::string message = first.command.empty() ? first.message : bare_message(first);
  const std::size_t shrunk = message.find(shrink_lead);
  if (shrunk != std::string::npos) {
    entry.lines = {"Shrunk to " + message.substr(shrunk + shrink_lead.size()),
                   "Found in " + first.id};
  } else {
    entry.lines = {first.id + ": " + message};
  }
  if (failures.size() > 1)
    entry.lines.push_back(counted(failures.size() - 1, "more case fails", "more cases fail") +
                          " in the same way.");
  if (!first.reproducer.empty())
    entry.lines.push_back("A program that repeats it is in " + first.reproducer);
  return entry;
}

void add_capped(Names& lines, const Names& more, std::string_view what) {
  lines.insert(lines.end(), more.begin(), more.begin() + std::min(more.size(), most_listed));
  if (more.size() > most_listed)
    lines.push_back(
        fmt::format("{} more {}, which the JSON and CSV list", more.size() - most_listed, what));
}

}  // namespace

Section failures_section(const Report& report) {
  Section section{.title = failures_title};
  for (const auto& failures : failures_by_cause(report.results)) {
    if (!failures.front()->expected_to_fail) section.entries.push_back(entry_for(report, failures));
  }
  return section;
}

Section known_section(const Report& report) {
  Section section{.title = "Known failures"};
  Names unexpected;
  Names flaky;
  for (const Result& result : report.results) {
    if (result.is_unexpected_pass())
      unexpected.push_back(
          fmt::format("unexpected pass: {} passed, though --expect-fail names it", result.id));
    if (result.has_flaked())
      flaky.push_back(fmt::format("flaky: {} passed when it was run again, after {}", result.id,
                                  result.flakes.front()));
  }
  add_capped(section.intro, unexpected, "unexpected passes");
  add_capped(section.intro, flaky, "flaky cases");
  for (const auto& failures : failures_by_cause(report.results)) {
    if (failures.front()->expected_to_fail) section.entries.push_back(entry_for(report, failures));
  }
  return section;
}

}  // namespace gpuprim
