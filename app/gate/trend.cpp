#include "gate/trend.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>
#include <utility>

#include "gate/change_points.hpp"
#include "gate/changes.hpp"
#include "gate/noise.hpp"
#include "gate/verdict.hpp"

namespace gpuprim {
namespace {

using Observations = std::vector<Observation>;

/// In standard errors. A job watches hundreds of series, each with several levels, and noise must
/// turn none of them red.
constexpr double least_certain_change = 5.5;

/// A fitted time, and the standard error of its logarithm.
struct Level {
  double time_us = 0;
  double error = 0;
};

/// The two ends of each segment, which differ only for a drift.
std::vector<Level> levels_of(std::span<const TrendSegment> segments, double noise) {
  std::vector<Level> levels;
  for (const TrendSegment& segment : segments) {
    const double error = (segment.drifts() ? 2 : 1) * noise / std::sqrt(segment.size());
    levels.insert(levels.end(), {{segment.first, error}, {segment.last(), error}});
  }
  return levels;
}

struct Change {
  Verdict verdict = Verdict::same;
  double ratio = 1;
};

Change change_between(Level before, Level after, Margins margins) {
  const double ratio = after.time_us / before.time_us;
  const Verdict verdict = verdict_for({ratio, ratio}, before.time_us, margins);
  const bool is_certain =
      std::abs(std::log(ratio)) > least_certain_change * std::hypot(before.error, after.error);
  return {verdict == Verdict::same || is_certain ? verdict : Verdict::inconclusive, ratio};
}

/// The last level against the one that it fares worst against, if it may be slower than that, and
/// else against the first.
Change change_in(const std::vector<Level>& levels, Margins margins) {
  if (levels.empty()) return {};
  Change worst = change_between(levels.front(), levels.back(), margins);
  const auto badness = [](Change change) {
    const bool may_be_slower = change.verdict <= Verdict::inconclusive && change.ratio > 1;
    return std::pair(change.verdict == Verdict::slower, may_be_slower ? change.ratio : 0);
  };
  for (const Level& level : levels)
    worst = std::ranges::max(worst, change_between(level, levels.back(), margins), {}, badness);
  return worst;
}

/// A level of one run is believed only if it has several processes, and the gate would tell them
/// from those of the neighbouring run.
bool is_confirmed(const TrendSegment& segment, const Observations& series, Margins margins) {
  if (segment.size() > 1) return true;
  const std::vector<double>& own = series[segment.begin].medians_us;
  const std::vector<double>& neighbour =
      series[segment.begin == 0 ? 1 : segment.begin - 1].medians_us;
  const Verdict verdict = judge(neighbour, own, margins).verdict;
  return own.size() > 1 && (verdict == Verdict::slower || verdict == Verdict::faster);
}

void set_verdict(Trend& trend, std::span<const TrendSegment> segments, const Observations& series,
                 Margins margins, double noise) {
  const std::vector<Level> levels = levels_of(segments, noise);
  const Change seen = change_in(levels, margins);
  std::span lasting = segments;
  const bool doubts_newest = segments.size() > 1 && !is_confirmed(segments.back(), series, margins);
  if (segments.size() > 1 && !is_confirmed(segments.front(), series, margins))
    lasting = lasting.subspan(1);
  if (doubts_newest) lasting = lasting.first(lasting.size() - 1);

  trend.ratio = seen.ratio;
  trend.verdict = seen.verdict;
  if (change_in(levels_of(lasting, noise), margins).verdict != seen.verdict) {
    trend.verdict = Verdict::inconclusive;
    trend.message = fmt::format(
        "the verdict rests on the {} run alone; more runs, or more processes in each, would "
        "settle it",
        doubts_newest ? "newest" : "first");
  } else if (seen.verdict == Verdict::inconclusive) {
    trend.message = "the change is within the noise between runs; more runs would settle it";
  } else if (change_in(levels, {margins.threshold, 0}).verdict != seen.verdict) {
    trend.message = fmt::format("only the floor of {} µs decided this verdict", margins.floor_us);
  }
}

/// What is known to differ between a run and the one before it.
std::string differences_at(std::size_t index, const Observations& series,
                           const std::vector<HistoryFile>& files) {
  const Observation& before = series[index - 1];
  const Observation& after = series[index];
  Names sentences;
  note_change(sentences, "The driver", before.driver, after.driver);
  note_change(sentences, "The queue", before.queue, after.queue);
  note_label_changes(sentences, files[before.run].labels, files[after.run].labels);
  return join(sentences, " ");
}

std::vector<TrendChange> changes_in(const std::vector<TrendSegment>& segments,
                                    const Observations& series,
                                    const std::vector<HistoryFile>& files) {
  std::vector<TrendChange> changes;
  double level = segments.front().first;
  for (const TrendSegment& segment : segments) {
    const double ratio = segment.last() / std::exchange(level, segment.last());
    if (segment.begin == 0 && !segment.drifts()) continue;
    // A drift that goes back to the start shows first in the second run.
    const std::size_t index = std::max<std::size_t>(segment.begin, 1);
    changes.push_back({files[series[index].run].file, segment.drifts() ? "drift" : "step", ratio,
                       differences_at(index, series, files)});
  }
  return changes;
}

}  // namespace

std::vector<double> times_of(const Observations& series) {
  std::vector<double> times;
  times.reserve(series.size());
  for (const Observation& each : series) times.push_back(median(each.medians_us));
  return times;
}

Trend trend_of(const Observations& series, const std::vector<HistoryFile>& files, Margins margins,
               double common_noise) {
  const std::vector<double> times = times_of(series);
  const double noise = noise_of(times, common_noise);
  const std::vector<TrendSegment> segments = find_segments(times, noise);

  Trend trend{.changes = changes_in(segments, series, files)};
  for (const TrendSegment& segment : segments) {
    for (std::size_t i = segment.begin; i < segment.end; ++i)
      trend.points.push_back({series[i].run, times[i], segment.at(i), series[i].driver});
  }
  set_verdict(trend, segments, series, margins, noise);
  if (series.size() == 1) trend.verdict = Verdict::added;
  // Small changes are listed only where they may be what adds up to the verdict.
  const double least = trend.verdict == Verdict::same ? margins.threshold : margins.threshold / 10;
  std::erase_if(trend.changes, [&](const TrendChange& change) {
    return std::abs(std::log(change.ratio)) < std::log1p(least);
  });
  return trend;
}

}  // namespace gpuprim
