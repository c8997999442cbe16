#include "gate/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpuprim {
namespace {

constexpr double tail = 0.005;
constexpr double normal_quantile = 2.5758;
constexpr std::size_t most_pairs_counted_exactly = 900;

double slowdown_that_counts(double base_us, Margins margins) {
  return std::max(margins.threshold, margins.floor_us / base_us);
}

void set_verdict(Judgement& judgement, Interval ratio, Margins margins) {
  const double base_us = *judgement.base_us;
  judgement.verdict = verdict_for(ratio, base_us, margins);
  judgement.margin = slowdown_that_counts(base_us, margins);
  const Verdict without_floor = verdict_for(ratio, base_us, {margins.threshold, 0});
  judgement.floor_decided = without_floor != judgement.verdict;
  if (!judgement.floor_decided) return;
  judgement.message =
      fmt::format("only the floor of {} µs decided this verdict, which would be {} without it",
                  margins.floor_us, name_of(without_floor));
}

/// From one process's samples, or from the medians of several.
Interval interval_of(const Timing& timing) {
  return median_interval(timing.samples_us.size() == 1 ? timing.samples_us.front()
                                                       : timing.process_medians());
}

}  // namespace

Verdict verdict_for(Interval ratio, double base_us, Margins margins) {
  const double slower = 1 + slowdown_that_counts(base_us, margins);
  const double faster = std::min(1 / (1 + margins.threshold), 1 - margins.floor_us / base_us);
  if (ratio.low > slower) return Verdict::slower;
  if (ratio.high < faster) return Verdict::faster;
  return ratio.low >= faster && ratio.high <= slower ? Verdict::same : Verdict::inconclusive;
}

bool is_excused(Verdict verdict, const Result* result, const Excuses& excuses) {
  if (verdict == Verdict::missing) return excuses.is_for_all;
  if (verdict != Verdict::failed) return excuses.cover(name_of(Verdict::slower));
  Result failure = *result;
  failure.excuse(excuses);
  return failure.expected_to_fail;
}

std::size_t pairs_outside_bounds(std::size_t m, std::size_t n) {
  if (m * n > most_pairs_counted_exactly) {
    const auto pairs = static_cast<double>(m * n);
    const double deviation = std::sqrt(pairs * static_cast<double>(m + n + 1) / 12);
    return static_cast<std::size_t>(std::max(pairs / 2 - normal_quantile * deviation - 0.5, 0.0));
  }
  // The orderings with each value of Mann and Whitney's U are a Gaussian binomial's coefficients.
  std::vector<double> ways(m * n + 1);
  ways[0] = 1;
  for (std::size_t i = 1; i <= m; ++i) {
    for (std::size_t u = m * n; u >= n + i; --u) ways[u] -= ways[u - n - i];
    for (std::size_t u = i; u <= m * n; ++u) ways[u] += ways[u - i];
  }
  std::partial_sum(ways.begin(), ways.end(), ways.begin());
  const std::size_t rare = std::ranges::upper_bound(ways, tail * ways.back()) - ways.begin();
  return rare == 0 ? 0 : rare - 1;
}

Judgement judge(const std::vector<double>& base_us, const std::vector<double>& new_us,
                Margins margins) {
  const double base = median(base_us);
  const double latest = median(new_us);
  Judgement judgement{.base_us = base, .new_us = latest, .ratio = latest / base};
  if (std::min(base_us.size(), new_us.size()) < least_processes_for_bounds) {
    const Interval ratio{latest / base, latest / base};
    set_verdict(judgement, ratio, margins);
    margins.threshold = std::max(margins.threshold, least_threshold_without_bounds);
    if (verdict_for(ratio, base, margins) != judgement.verdict) {
      judgement.verdict = Verdict::inconclusive;
      judgement.message = fmt::format(
          "with under {0} processes a side, a change of up to {1:.0f}% may be noise; measure both "
          "sides with --repeat {0}",
          least_processes_for_bounds, 100 * margins.threshold);
    }
    return judgement;
  }
  // The Hodges-Lehmann estimate, on logarithms.
  std::vector<double> logs;
  for (const double before : base_us) {
    for (const double after : new_us) logs.push_back(std::log(after / before));
  }
  std::ranges::sort(logs);
  const std::size_t outside = pairs_outside_bounds(base_us.size(), new_us.size());
  const Interval bounds{std::exp(logs[outside]), std::exp(logs[logs.size() - 1 - outside])};
  judgement.ratio = std::exp(median(logs));
  judgement.bounds = bounds;
  set_verdict(judgement, bounds, margins);
  return judgement;
}

Judgement judge(const Timing& base, const Timing& latest, Margins margins) {
  Judgement judgement = judge(base.process_medians(), latest.process_medians(), margins);
  if (judgement.bounds || judgement.verdict == Verdict::same ||
      judgement.verdict == Verdict::inconclusive)
    return judgement;
  const Interval before = interval_of(base);
  const Interval after = interval_of(latest);
  if (before.low <= after.high && after.low <= before.high) {
    judgement.verdict = Verdict::inconclusive;
    judgement.message = "the two sides' confidence intervals overlap";
  }
  return judgement;
}

}  // namespace gpuprim
