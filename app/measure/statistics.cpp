#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace gpuprim {
namespace {

/// How many of `count` values may be dropped from each end: the most k for which k or fewer heads
/// in `count` tosses has a chance of at most 2.5%.
std::size_t droppable(std::size_t count) {
  const auto tosses = static_cast<double>(count);
  double log_chance = -tosses * std::log(2.0);
  double cumulative = 0;
  for (std::size_t heads = 0;; ++heads) {
    cumulative += std::exp(log_chance);
    if (cumulative > 0.025) return heads == 0 ? 0 : heads - 1;
    log_chance += std::log(static_cast<double>(count - heads) / static_cast<double>(heads + 1));
  }
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Interval median_interval(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t dropped = droppable(values.size());
  return {values[dropped], values[values.size() - 1 - dropped]};
}

double geometric_mean(const std::vector<double>& values) {
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values.size()));
}

}  // namespace gpuprim
