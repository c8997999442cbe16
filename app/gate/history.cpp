#include "gate/history.hpp"

#include <ctime>
#include <iomanip>
#include <map>
#include <ranges>
#include <span>
#include <sstream>

#include "base/errors.hpp"
#include "gate/noise.hpp"
#include "gate/trend.hpp"
#include "gate/verdict.hpp"
#include "report/causes.hpp"
#include "report/spellings.hpp"

namespace gpuprim {
namespace {

/// The first of the files in which no case's time has been followed by a newer one. They are the
/// newest night, however many shards, experiments and devices that has.
std::size_t start_of_newest_night(const std::vector<CaseHistory>& all) {
  std::size_t start = 0;
  for (const CaseHistory& series : all) {
    if (const std::size_t count = series.observations.size(); count > 1)
      start = std::max(start, series.observations[count - 2].run + 1);
  }
  return start;
}

/// Whether a run belongs to the night of `newest`, and not to that of `before`, which is the run
/// before `newest` of the same cases on the same card. It goes by their labels, or else by the
/// clock.
std::optional<bool> is_of_newest_night(const StoredReport& run, const StoredReport& before,
                                       const StoredReport& newest) {
  const Params labels = run.report.labels();
  if ((labels == newest.report.labels()) != (labels == before.report.labels()))
    return labels == newest.report.labels();
  const auto seconds = [](const StoredReport& each) {
    std::tm time{};
    std::istringstream(start_of(each)) >> std::get_time(&time, "%Y-%m-%dT%H:%M:%S");
    return timegm(&time);
  };
  const auto since = std::abs(seconds(run) - seconds(before));
  const auto until = std::abs(seconds(newest) - seconds(run));
  constexpr int clearly = 4;
  constexpr int least_s = 60;
  if (std::max(since, until) <= clearly * std::min(since, until) + least_s) return std::nullopt;
  return until < since;
}

/// The shards of the newest file's job whose own newest file is of an earlier night.
Names stale_shards(const std::vector<StoredReport>& stored) {
  const StoredReport& newest = stored.back();
  if (!newest.report.is_one_shard()) return {};
  const Run& last = newest.report.runs.back();
  std::map<std::uint64_t, const StoredReport*> by_shard;
  for (const StoredReport& each : std::span(stored).first(stored.size() - 1)) {
    if (each.report.is_one_shard() && each.report.runs.back().job == last.job &&
        each.report.runs.back().shard.of == last.shard.of)
      by_shard[each.report.runs.back().shard.index] = &each;
  }
  const auto before = by_shard.extract(last.shard.index);
  Names stale;
  for (const auto& [index, file] : by_shard) {
    if (before && is_of_newest_night(*file, *before.mapped(), newest) == false)
      stale.push_back(fmt::format("{}/{}", index, last.shard.of));
  }
  return stale;
}

Names gaps_in(const std::vector<StoredReport>& stored, std::size_t newest_night) {
  Names gaps;
  for (const auto& [file, report] : std::span(stored).subspan(newest_night)) {
    const bool is_last = &report == &stored.back().report;
    const bool is_empty_shard = report.results.empty() && report.is_one_shard();
    if (report.interrupted && (is_last || !report.results.empty())) {
      gaps.push_back(fmt::format("the run in {} was interrupted", file));
    } else if (is_last && !is_empty_shard && report.count(Status::pass) == 0) {
      gaps.push_back(fmt::format("the newest run, {}, has no case that passed", file));
    }
    if (!report.missing_shards.empty())
      gaps.push_back(fmt::format("{} lacks shard {}", file, join(report.missing_shards)));
  }
  if (const Names stale = stale_shards(stored); !stale.empty())
    gaps.push_back("the newest night lacks shard " + join(stale));
  return gaps;
}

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
                   std::size_t newest_night) {
  const Result& newest = *series.newest;
  const std::string& file = files[series.newest_run].file;
  const bool has_vanished = series.runs.back() < newest_night && is_overdue(series, files.size());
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

/// The cards that ran the case in its newest night, if several have ever run it.
std::vector<const CaseHistory*> cards_of_newest_night(const CaseHistory& series,
                                                      const std::vector<StoredReport>& stored) {
  if (series.cards.size() < 2) return {};
  const std::size_t last = series.runs.back();
  const std::vector<std::size_t>& own =
      std::ranges::find(series.cards, last, &CaseHistory::newest_run)->runs;
  // The card that ran last tells where the night before ended, unless this is its first.
  const std::size_t before = own.size() > 1 ? own[own.size() - 2] : last;
  std::vector<const CaseHistory*> cards;
  for (const CaseHistory& card : series.cards) {
    const std::size_t run = card.runs.back();
    if (run == last ||
        (run > before && is_of_newest_night(stored[run], stored[before], stored[last]) == true))
      cards.push_back(&card);
  }
  return cards;
}

/// Cards of one model share a series, and one card's pass must not hide another's failure.
void keep_failure_of_other_card(CaseHistory& series, const std::vector<StoredReport>& stored) {
  for (const CaseHistory* card : cards_of_newest_night(series, stored)) {
    if (is_failure(series.newest->status) || !is_failure(card->newest->status)) continue;
    series.newest = card->newest;
    series.newest_run = card->newest_run;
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

/// Among all the times of a model, those of one slow card look like noise. So that card's own trend
/// stands in if it is slower.
Trend trend_of_model(const CaseHistory& series, const std::vector<const CaseHistory*>& cards,
                     const std::vector<HistoryFile>& files, Margins margins, Noise noise) {
  if (series.observations.empty()) return {};
  Trend shared = trend_of(series.observations, files, margins, noise.of_model);
  if (shared.verdict == Verdict::slower) return shared;
  for (const CaseHistory* card : cards) {
    if (card->observations.empty()) continue;
    Trend own = trend_of(card->observations, files, margins, noise.of_card);
    if (own.verdict != Verdict::slower) continue;
    own.message = fmt::format("these are the times of the card {} alone", card->uuid);
    return own;
  }
  return shared;
}

}  // namespace

Report history_of(std::vector<StoredReport> stored, const Selection& selection, Margins margins,
                  const CaseList& expected) {
  std::ranges::stable_sort(stored, {}, start_of);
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
    history.history.push_back({each.file, start_of(each), each.report.labels()});
  std::vector<CaseHistory> all = case_histories_in(stored, selection);
  for (CaseHistory& series : all) keep_failure_of_other_card(series, stored);
  const std::size_t newest_night = start_of_newest_night(all);
  const Noise noise = noise_in(all);
  for (const CaseHistory& series : all) {
    Trend& trend = history.trends->emplace_back(trend_of_model(
        series, cards_of_newest_night(series, stored), history.history, margins, noise));
    trend.id = series.id;
    trend.device = series.device;
    trend.failures = series.failures;
    if (trend.message.empty()) trend.message = series.note;
    judge_absence(trend, series, history.history, newest_night);
    Excuses excuses = expected.excuses_for(series.id);
    if (trend.verdict == Verdict::failed) excuses.add(series.newest->excuses());
    trend.expected_to_fail = is_excused(trend.verdict, series.newest, excuses);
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
