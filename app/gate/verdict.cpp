#include "gate/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpuprim {
namespace {

constexpr double tail = 0.005;
constexpr double normal_quantile = 2.5758;
constexpr std::size_t most_pairs_counted_exactly = 900;

Verdict verdict_for(Interval ratio, double base_us, Margins margins) {
  const double slower = std::max(1 + margins.threshold, 1 + margins.floor_us / base_us);
  const double faster = std::min(1 / (1 + margins.threshold), 1 - margins.floor_us / base_us);
  if (ratio.low > slower) return Verdict::slower;
  if (ratio.high < faster) return Verdict::faster;
  return ratio.low >= faster && ratio.high <= slower ? Verdict::same : Verdict::inconclusive;
}

}  // namespace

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
    margins.threshold = std::max(margins.threshold, least_threshold_without_bounds);
    judgement.verdict = verdict_for({latest / base, latest / base}, base, margins);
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
  judgement.verdict = verdict_for(bounds, base, margins);
  return judgement;
}

}  // namespace gpuprim
