#include "gate/noise.hpp"

#include <algorithm>
#include <cmath>

namespace gpuprim {
namespace {

/// What a short series is assumed to vary by, and for how many runs that assumption counts.
constexpr double assumed_noise = 0.01;
constexpr double weight_of_assumption = 3;
/// In standard deviations: beyond this a difference is a change or a spike, and not noise.
constexpr double outlying = 4;
constexpr double deviation_per_mad = 1.4826;

/// A step changes only one of these, and a drift shifts them all alike.
void add_differences(std::vector<double>& differences, const std::vector<double>& times) {
  for (std::size_t i = 1; i < times.size(); ++i)
    differences.push_back(std::log(times[i] / times[i - 1]) / std::sqrt(2));
}

/// Of two in the middle it is the one nearer to 0, so that half of the values may be changes.
double modest_median(std::vector<double> values) {
  std::ranges::sort(values);
  const double low = values[(values.size() - 1) / 2];
  const double high = values[values.size() / 2];
  return std::abs(low) < std::abs(high) ? low : high;
}

double spread_of(std::vector<double> differences) {
  if (differences.empty()) return assumed_noise;
  const double middle = modest_median(differences);
  for (double& difference : differences) difference = std::abs(difference - middle);
  const double limit =
      outlying * std::max(deviation_per_mad * modest_median(differences), assumed_noise);
  double squares = weight_of_assumption * assumed_noise * assumed_noise;
  double count = weight_of_assumption;
  for (const double difference : differences) {
    if (difference > limit) continue;
    squares += difference * difference;
    ++count;
  }
  return std::sqrt(squares / count);
}

}  // namespace

double common_noise(const std::vector<std::vector<double>>& all_times) {
  std::vector<double> differences;
  for (const std::vector<double>& times : all_times) add_differences(differences, times);
  return spread_of(differences);
}

double noise_of(const std::vector<double>& times, double common) {
  std::vector<double> differences;
  add_differences(differences, times);
  const double own = spread_of(differences);
  const double doubt = 3 / std::sqrt(std::max<std::size_t>(differences.size(), 1));
  return std::clamp(common, own, own * (1 + doubt));
}

}  // namespace gpuprim
