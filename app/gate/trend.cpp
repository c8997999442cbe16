#include "gate/trend.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "gate/change_points.hpp"
#include "gate/changes.hpp"
#include "gate/verdict.hpp"

namespace gpuprim {
namespace {

using Observations = std::vector<Observation>;

Verdict verdict_between(const TrendSegment& first, const TrendSegment& newest, Margins margins) {
  const double ratio = newest.last() / first.first;
  return verdict_for({ratio, ratio}, first.first, margins);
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

void set_verdict(Trend& trend, const std::vector<TrendSegment>& segments,
                 const Observations& series, Margins margins) {
  trend.ratio = segments.back().last() / segments.front().first;
  trend.verdict = verdict_between(segments.front(), segments.back(), margins);
  if (segments.size() > 1) {
    const std::size_t first = is_confirmed(segments.front(), series, margins) ? 0 : 1;
    const std::size_t newest =
        segments.size() - (is_confirmed(segments.back(), series, margins) ? 1 : 2);
    const Verdict certain = first > newest
                                ? Verdict::same
                                : verdict_between(segments[first], segments[newest], margins);
    if (certain != trend.verdict) {
      trend.verdict = Verdict::inconclusive;
      trend.message = fmt::format(
          "the verdict rests on the {} run alone; more runs, or more processes in each, would "
          "settle it",
          newest + 1 < segments.size() ? "newest" : "first");
      return;
    }
  }
  if (verdict_between(segments.front(), segments.back(), {margins.threshold, 0}) != trend.verdict)
    trend.message = fmt::format("only the floor of {} µs decided this verdict", margins.floor_us);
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

Trend trend_of(const Observations& series, const std::vector<HistoryFile>& files, Margins margins) {
  std::vector<double> times;
  times.reserve(series.size());
  for (const Observation& each : series) times.push_back(median(each.medians_us));
  const std::vector<TrendSegment> segments = find_segments(times);

  Trend trend{.changes = changes_in(segments, series, files)};
  for (const TrendSegment& segment : segments) {
    for (std::size_t i = segment.begin; i < segment.end; ++i)
      trend.points.push_back({series[i].run, times[i], segment.at(i), series[i].driver});
  }
  set_verdict(trend, segments, series, margins);
  if (series.size() == 1) trend.verdict = Verdict::added;
  // Small changes are listed only where they may be what adds up to the verdict.
  const double least = trend.verdict == Verdict::same ? margins.threshold : margins.threshold / 10;
  std::erase_if(trend.changes, [&](const TrendChange& change) {
    return std::abs(std::log(change.ratio)) < std::log1p(least);
  });
  return trend;
}

}  // namespace gpuprim
