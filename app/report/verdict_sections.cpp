// The tables of a comparison and of a history.
#include <fmt/core.h>

#include <cmath>

#include "report/outcome.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

/// With more cases than this, a history only counts those that did not change.
constexpr std::size_t most_unchanged_trends = 12;

/// By verdict, and then the largest change first.
std::pair<Verdict, double> weight(Verdict verdict, double ratio) {
  return {verdict, ratio > 0 ? -std::abs(std::log(ratio)) : 0};
}

template <class Item>
bool has_one_device(const std::vector<Item>& items) {
  return std::ranges::all_of(items,
                             [&](const Item& each) { return each.device == items.front().device; });
}

std::string changes_text(const Trend& trend) {
  Names parts;
  for (const TrendChange& change : trend.changes) {
    parts.push_back(fmt::format("{} {} {} {}", change_text(change.ratio), change.kind,
                                change.kind == "step" ? "at" : "from", change.file));
  }
  return join(parts, "; ");
}

std::optional<double> newest_level(const Trend& trend) {
  return trend.points.empty() ? std::nullopt : std::optional(trend.points.back().level_us);
}

}  // namespace

std::string failures_text(const Trend& trend) {
  Names parts;
  for (const TrendFailure& each : trend.failures) parts.push_back(each.status + " in " + each.file);
  return join(parts, "; ");
}

Section comparison_section(const Report& report, std::vector<Judgement> judgements) {
  std::ranges::stable_sort(judgements, {}, [](const Judgement& each) {
    return weight(each.verdict, each.ratio.value_or(1));
  });
  const bool one_device = has_one_device(judgements);
  TimeColumn times;
  for (const Judgement& each : judgements) {
    times.add(each.base_us);
    times.add(each.new_us);
  }
  TextGrid grid{
      .columns = {{"case"},
                  {"device"},
                  {"verdict"},
                  {"base", true, "", 2},
                  {"new", true, "", 1},
                  {"new/base", true, "the new time over the base's, so above 1 is slower"},
                  {"99% bounds", true, "where that ratio lies, with 99% confidence"}}};
  Section section{.title = "Comparison"};
  for (const Judgement& each : judgements) {
    grid.rows.push_back(
        {each.id, one_device ? "" : each.device, verdict_text(each.verdict, each.expected_to_fail),
         times.text(each.base_us), times.text(each.new_us),
         each.ratio ? fmt::format("{:.3f}", *each.ratio) : "",
         each.bounds ? fmt::format("{:.3f} to {:.3f}", each.bounds->low, each.bounds->high) : ""});
    if (each.verdict != Verdict::failed && !each.message.empty())
      section.notes.push_back(each.id + ": " + each.message);
  }
  section.notes.insert(section.notes.end(), report.changes.begin(), report.changes.end());
  section.grid = grid.without_empty_columns();
  return section;
}

Section history_section(const Report& report, std::vector<Trend> trends) {
  std::ranges::stable_sort(trends, {},
                           [](const Trend& each) { return weight(each.verdict, each.ratio); });
  Section section{.title = "History"};
  if (!report.history.empty()) {
    section.intro.push_back(fmt::format("{}, from {} to {}.", counted(report.history.size(), "run"),
                                        report.history.front().file, report.history.back().file));
  }
  const bool one_device = has_one_device(trends);
  if (trends.size() > most_unchanged_trends) {
    const std::size_t unchanged = std::erase_if(trends, [](const Trend& each) {
      return each.verdict == Verdict::same && each.changes.empty() && each.message.empty() &&
             each.failures.empty();
    });
    if (unchanged != 0) section.intro.push_back(counted(unchanged, "case") + " did not change.");
  }
  TimeColumn times;
  for (const Trend& trend : trends) times.add(newest_level(trend));
  TextGrid grid{.columns = {{"case"},
                            {"device"},
                            {"verdict"},
                            {"now", true, "the newest level, which leaves the noise out", 1},
                            {"change", true,
                             "of that level, so + is slower: from the best level if it may be "
                             "slower than that, and else from the first"},
                            {"where it began"}}};
  for (const Trend& trend : trends) {
    grid.rows.push_back(
        {trend.id, one_device ? "" : trend.device,
         verdict_text(trend.verdict, trend.expected_to_fail), times.text(newest_level(trend)),
         trend.points.empty() ? "" : change_text(trend.ratio), changes_text(trend)});
    if (!trend.message.empty()) section.notes.push_back(trend.id + ": " + trend.message);
    if (trend.failures.size() > (trend.verdict == Verdict::failed ? 1 : 0))
      section.notes.push_back(trend.id + " was " + failures_text(trend));
    for (const TrendChange& change : trend.changes) {
      if (!change.message.empty()) add_distinct(section.notes, change.file + ": " + change.message);
    }
  }
  section.grid = grid.without_empty_columns();
  return section;
}

}  // namespace gpuprim
