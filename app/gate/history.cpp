#include "gate/history.hpp"

#include <ranges>

#include "base/errors.hpp"
#include "gate/newest_night.hpp"
#include "gate/noise.hpp"
#include "gate/trend.hpp"
#include "gate/verdict.hpp"
#include "report/causes.hpp"
#include "report/spellings.hpp"

namespace gpuprim {
namespace {

/// Whether as many files have gone by without the case as usually lie between two that have it. The
/// files of other shards, experiments and devices may come more often than its own.
bool is_overdue(const CaseHistory& series, std::size_t files) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < series.runs.size(); ++i)
    gaps.push_back(static_cast<double>(series.runs[i] - series.runs[i - 1]));
  return static_cast<double>(files - 1 - series.runs.back()) >= (gaps.empty() ? 1 : median(gaps));
}

/// Where the newest runs have no time for the case, that decides the verdict.
void judge_absence(Trend& trend, const CaseHistory& series, const std::vector<HistoryFile>& files,
                   bool has_vanished) {
  const Result& newest = *series.newest;
  const std::string& file = files[series.runs.back()].file;
  const bool was_timed = !series.observations.empty();
  if (is_failure(newest.status) && !has_vanished) {
    trend.verdict = Verdict::failed;
    trend.message = fmt::format("{} in {}: {}", name_of(newest.status), file, bare_message(newest));
  } else if (was_timed && has_vanished) {
    trend.verdict = Verdict::missing;
    trend.message = fmt::format(
        "no run after {} has it; if the case is retired, leave it out with --exclude", file);
  } else if (was_timed && newest.status == Status::skipped) {
    trend.verdict = Verdict::missing;
    trend.message = fmt::format("skipped in {}: {}", file, newest.message);
  } else if (!was_timed || series.observations.back().run < series.runs.back()) {
    if (trend.verdict != Verdict::slower) trend.verdict = Verdict::inconclusive;
    trend.message = fmt::format("it has no time in {}", file);
  }
}

/// The noise between the runs of a model, and between those of one card.
struct Noise {
  double of_model = 0;
  double of_card = 0;
};

Noise noise_in(const std::vector<CaseHistory>& all) {
  std::vector<std::vector<double>> models;
  std::vector<std::vector<double>> cards;
  for (const CaseHistory& series : all) {
    models.push_back(times_of(series.observations));
    for (const CaseHistory& card : series.cards) cards.push_back(times_of(card.observations));
  }
  return {common_noise(models), common_noise(cards)};
}

/// Whether the card has a time from the span of runs over which its model was at its best.
bool saw_best_level(const CaseHistory& card, const Trend& model) {
  constexpr double tolerance = 1.01;
  const double best = tolerance * model.points.back().level_us / model.ratio;
  auto at_best = model.points | std::views::filter([&](const TrendPoint& point) {
                   return point.level_us <= best;
                 });
  return !at_best.empty() && std::ranges::any_of(card.observations, [&](const Observation& each) {
    return at_best.front().run <= each.run && each.run <= at_best.back().run;
  });
}

/// Whether a card's trend must be shown in place of `shown`. A known failure hides no other.
bool is_graver(const Trend& trend, const Trend& shown, Margins margins) {
  if (trend.verdict > Verdict::inconclusive) return false;
  if (shown.verdict > Verdict::inconclusive) return true;
  if (trend.expected_to_fail != shown.expected_to_fail) return shown.expected_to_fail;
  if (trend.verdict != shown.verdict) return trend.verdict < shown.verdict;
  return trend.ratio > shown.ratio * (1 + margins.threshold);
}

struct CaseJudge {
  const std::vector<StoredReport>& stored;
  const std::vector<HistoryFile>& files;
  const CaseList& expected;
  Margins margins;
  Noise noise;
  const std::set<std::size_t>& newest_night;

  /// Among all the times of a model, those of one slow card look like noise, and a steady
  /// difference between two cards can look like a change. So each card of the newest night is
  /// judged alone too.
  Trend trend_of_model(const CaseHistory& series) const {
    const bool has_vanished =
        !newest_night.contains(series.runs.back()) && is_overdue(series, files.size());
    Trend shown = judged(series, noise.of_model, has_vanished);
    if (series.cards.size() == 1 || has_vanished) return shown;
    std::vector<Trend> own;
    for (const CaseHistory* card : cards_of_newest_night(series, stored)) {
      if (card->observations.empty() && !is_failure(card->newest->status)) continue;
      own.push_back(trend_of_card(*card));
      const bool may_be_slower =
          shown.verdict == Verdict::slower || shown.verdict == Verdict::inconclusive;
      const bool is_steady =
          own.back().verdict == Verdict::same || own.back().verdict == Verdict::faster;
      if (may_be_slower && is_steady && saw_best_level(*card, shown)) shown = own.back();
    }
    for (const Trend& trend : own) {
      if (is_graver(trend, shown, margins)) shown = trend;
    }
    return shown;
  }

  Trend trend_of_card(const CaseHistory& card) const {
    Trend trend = judged(card, noise.of_card, false);
    trend.message =
        fmt::format("on the card {}{}{}", card.uuid.empty() ? "with no UUID" : card.uuid,
                    trend.message.empty() ? "" : ": ", trend.message);
    return trend;
  }

  Trend judged(const CaseHistory& series, double common_noise, bool has_vanished) const {
    Trend trend;
    if (!series.observations.empty())
      trend = trend_of(series.observations, files, margins, common_noise);
    if (trend.message.empty()) trend.message = series.note;
    judge_absence(trend, series, files, has_vanished);
    Excuses excuses = expected.excuses_for(series.id);
    if (trend.verdict == Verdict::failed) excuses.add(series.newest->excuses());
    trend.expected_to_fail = is_excused(trend.verdict, series.newest, excuses);
    return trend;
  }
};

}  // namespace

Report history_of(std::vector<StoredReport> stored, const Selection& selection, Margins margins,
                  const CaseList& expected) {
  std::ranges::stable_sort(stored, {},
                           [](const StoredReport& each) { return start_of(each.report); });
  Report history{.tool = this_tool(), .trends = std::vector<Trend>()};
  Spellings spellings;
  // The newest run has the last word on how ids are spelt, and on each device's driver.
  for (StoredReport& each : std::views::reverse(stored)) {
    spellings.unify(each.report);
    if (history.name.empty()) history.name = each.report.name;
    for (const Device& device : std::views::reverse(each.report.devices)) {
      if (std::ranges::any_of(history.devices,
                              [&](const Device& known) { return is_same_model(known, device); }))
        continue;
      history.devices.push_back(device);
      history.devices.back().key = std::to_string(history.devices.size() - 1);
    }
  }
  for (const StoredReport& each : stored)
    history.history.push_back({each.file, start_of(each.report), each.report.labels()});
  const std::vector<CaseHistory> all = case_histories_in(stored, selection);
  const std::set<std::size_t> newest_night = files_of_newest_night(all, stored);
  const CaseJudge judge{stored, history.history, expected, margins, noise_in(all), newest_night};
  for (const CaseHistory& series : all) {
    Trend& trend = history.trends->emplace_back(judge.trend_of_model(series));
    trend.id = series.id;
    trend.device = series.device;
    trend.failures = series.failures;
  }
  if (history.trends->empty()) {
    throw InputError(
        "no case{} has a time in these files; `check` and `--sanitize` take none, and times under "
        "`--validate` are left out",
        selection.filters.empty() && selection.excludes.empty() ? "" : " that the filters leave");
  }
  history.gaps = gaps_in(stored, newest_night);
  return history;
}

}  // namespace gpuprim
