// The tables of `subgroups` and `tune`.
#include <fmt/core.h>

#include "report/sections.hpp"

namespace gpuprim {
namespace {

struct SizeOutcome {
  std::string mode;
  /// The worst of its cases.
  Status status = Status::skipped;
  std::optional<double> median_us;

  void add(const Result& result) {
    if (result.params.contains("subgroup_mode")) mode = result.param("subgroup_mode");
    if (!is_failure(status) && result.status != Status::skipped) status = result.status;
    if (result.timing) median_us = result.timing->median_us;
  }
};

}  // namespace

Section subgroups_section(const Report& report, const SubgroupAdvice& advice) {
  const SubgroupSupport& support = report.devices.front().subgroup;
  Section section{
      .title = "Subgroups",
      .intro = {fmt::format("Reported {} (range {} to {}); measured in a kernel: {}.",
                            support.reported, support.min, support.max, support.measured)},
      .grid = {.columns = {
                   {"primitive"}, {"size", true}, {"mode"}, {"correct"}, {"median", true}, {""}}}};
  std::map<std::pair<std::string, std::uint32_t>, SizeOutcome> outcomes;
  for (const Result& result : report.results) {
    if (!is_whole_number(result.param("subgroup"))) continue;
    outcomes[{result.primitive, std::stoul(result.param("subgroup"))}].add(result);
  }
  for (const auto& [key, outcome] : outcomes) {
    const auto& [primitive, size] = key;
    const bool correct = outcome.status == Status::pass;
    const auto advised = advice.recommended.find(primitive);
    section.grid.rows.push_back(
        {primitive, std::to_string(size), outcome.mode,
         correct ? "yes" : std::string(name_of(outcome.status)),
         correct && outcome.median_us ? time_text(*outcome.median_us) : "",
         advised != advice.recommended.end() && advised->second == size ? "recommended" : ""});
  }
  return section;
}

Section winners_section(const Report& report) {
  Section section{
      .title = "Fastest correct parameters",
      .grid = {
          .columns = {{"case"}, {"median", true}, {"vs auto", true}, {"tried", true}, {"use"}}}};
  for (const Winner& winner : report.winners) {
    section.grid.rows.push_back({winner.id, time_text(winner.median_us),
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
