// The tables of `subgroups` and `tune`.
#include <fmt/core.h>

#include "report/sections.hpp"
#include "report/size_outcomes.hpp"

namespace gpuprim {

Section subgroups_section(const Report& report, const SubgroupAdvice& advice) {
  const SubgroupSupport& support = report.devices.front().subgroup;
  Section section{
      .title = "Subgroups",
      .intro = {fmt::format("Reported {} (range {} to {}); measured in a kernel: {}.",
                            support.reported, support.min, support.max, support.measured)},
      .grid = {.columns = {
                   {"primitive"}, {"size", true}, {"mode"}, {"correct"}, {"median", true}, {""}}}};
  TimeColumn times;
  for (const Result& result : report.results) {
    if (result.timing) times.add(result.timing->median_us);
  }
  for (const auto& [key, outcome] : outcomes_by_size(report.results)) {
    const auto& [primitive, size] = key;
    const bool correct = outcome.status == Status::pass;
    const auto advised = advice.recommended.find(primitive);
    section.grid.rows.push_back(
        {primitive, std::to_string(size), outcome.mode,
         correct ? "yes" : std::string(name_of(outcome.status)),
         correct && !outcome.times_us.empty() ? times.text(geometric_mean(outcome.times_us)) : "",
         advised != advice.recommended.end() && advised->second == size ? "recommended" : ""});
  }
  return section;
}

Section winners_section(const Report& report) {
  Section section{
      .title = "Fastest correct parameters",
      .grid = {.columns = {{"case"},
                           {"median", true},
                           {"vs auto", true, "the time with the present defaults, over this one"},
                           {"tried", true, "the candidates that were measured, out of all", 1},
                           {"use"}}}};
  TimeColumn times;
  for (const Winner& winner : report.winners) times.add(winner.median_us);
  for (const Winner& winner : report.winners) {
    section.grid.rows.push_back({winner.id, times.text(winner.median_us),
                                 winner.speedup ? fmt::format("{:.2f}x", *winner.speedup) : "",
                                 fmt::format("{}/{}", winner.tried, winner.candidates),
                                 params_text(winner.use)});
    for (const Params& tie : winner.ties) {
      section.notes.push_back(fmt::format("{}: a tie with {}", winner.id, params_text(tie)));
    }
  }
  return section;
}

}  // namespace gpuprim
