#include "gate/newest_night.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <span>

#include "gate/verdict.hpp"

namespace gpuprim {
namespace {

constexpr double longest_night_s = 18 * 3600;
/// A night also ends before a card's next run is due, by a margin for runs that start late.
constexpr double night_per_period = 0.75;

/// The usual number of seconds between a card's runs, or 0 if it has only one.
double period_of(const CaseHistory& card, const std::vector<StoredReport>& stored) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < card.runs.size(); ++i)
    gaps.push_back(stored[card.runs[i]].start_s - stored[card.runs[i - 1]].start_s);
  return gaps.empty() ? 0 : median(gaps);
}

/// Whether a run clearly belongs to the night of `before`, and not to that of `newest`, which is
/// the next run of the same shard. It goes by their labels, or else by the clock.
bool is_of_night_before(const StoredReport& run, const StoredReport& before,
                        const StoredReport& newest) {
  const Params labels = run.report.labels();
  if ((labels == newest.report.labels()) != (labels == before.report.labels()))
    return labels == before.report.labels();
  constexpr int clearly = 4;
  constexpr int least_s = 60;
  return std::abs(newest.start_s - run.start_s) >
         clearly * std::abs(run.start_s - before.start_s) + least_s;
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
    if (before && is_of_night_before(*file, *before.mapped(), newest))
      stale.push_back(fmt::format("{}/{}", index, last.shard.of));
  }
  return stale;
}

}  // namespace

std::vector<const CaseHistory*> cards_of_newest_night(const CaseHistory& series,
                                                      const std::vector<StoredReport>& stored) {
  if (series.cards.size() == 1) return {&series.cards.front()};
  double period = 0;
  for (const CaseHistory& card : series.cards) period = std::max(period, period_of(card, stored));
  const double night_began =
      stored[series.runs.back()].start_s - std::min(night_per_period * period, longest_night_s);
  std::vector<const CaseHistory*> cards;
  for (const CaseHistory& card : series.cards) {
    const std::size_t run = card.runs.back();
    if (run == series.runs.back() || stored[run].start_s > night_began) cards.push_back(&card);
  }
  return cards;
}

std::set<std::size_t> files_of_newest_night(const std::vector<CaseHistory>& all,
                                            const std::vector<StoredReport>& stored) {
  std::set<std::size_t> night;
  std::size_t start = 0;
  for (const CaseHistory& series : all) {
    if (const std::size_t count = series.observations.size(); count > 1)
      start = std::max(start, series.observations[count - 2].run + 1);
  }
  for (std::size_t run = start; run < stored.size(); ++run) night.insert(run);
  for (const CaseHistory& series : all) {
    if (series.runs.back() < start) continue;
    for (const CaseHistory* card : cards_of_newest_night(series, stored))
      night.insert(card->runs.back());
  }
  return night;
}

Names gaps_in(const std::vector<StoredReport>& stored, const std::set<std::size_t>& newest_night) {
  Names gaps;
  for (const std::size_t run : newest_night) {
    const std::string& file = stored[run].file;
    const Report& report = stored[run].report;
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

}  // namespace gpuprim
