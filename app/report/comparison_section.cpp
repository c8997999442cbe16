#include <fmt/core.h>

#include "report/sections.hpp"

namespace gpuprim {

Section comparison_section(const Report& report, std::vector<Judgement> judgements) {
  std::ranges::stable_sort(judgements, {}, &Judgement::verdict);
  const bool one_device = std::ranges::all_of(
      judgements, [&](const Judgement& each) { return each.device == judgements.front().device; });
  const auto time = [](const std::optional<double>& value) {
    return value ? time_text(*value) : "";
  };
  TextGrid grid{.columns = {{"case"},
                            {"device"},
                            {"verdict"},
                            {"base", true},
                            {"new", true},
                            {"new/base", true},
                            {"99% bounds", true}}};
  Section section{.title = "Comparison"};
  for (const Judgement& each : judgements) {
    const bool excused = each.expected_to_fail && each.verdict <= Verdict::slower;
    grid.rows.push_back(
        {each.id, one_device ? "" : each.device,
         fmt::format("{}{}", name_of(each.verdict), excused ? " (expected)" : ""),
         time(each.base_us), time(each.new_us),
         each.ratio ? fmt::format("{:.3f}", *each.ratio) : "",
         each.bounds ? fmt::format("{:.3f} to {:.3f}", each.bounds->low, each.bounds->high) : ""});
    if (each.verdict == Verdict::missing) section.notes.push_back(each.id + ": " + each.message);
  }
  section.notes.insert(section.notes.end(), report.changes.begin(), report.changes.end());
  section.grid = grid.without_empty_columns();
  return section;
}

std::string verdict_summary(const std::vector<Judgement>& judgements) {
  Names counts;
  for (std::size_t index = 0; index < verdict_names.size(); ++index) {
    const auto count =
        std::ranges::count(judgements, static_cast<Verdict>(index), &Judgement::verdict);
    if (count != 0) counts.push_back(fmt::format("{} {}", count, verdict_names.at(index)));
  }
  return counts.empty() ? "nothing to compare" : join(counts);
}

}  // namespace gpuprim
