#include "gate/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "measure/statistics.hpp"

namespace gpuprim {
namespace {

/// What a short series is assumed to vary by, and for how many runs that assumption counts.
constexpr double assumed_noise = 0.01;
constexpr double weight_of_assumption = 3;
/// In standard deviations: beyond this a difference is a change or a spike, and not noise.
constexpr double outlying = 4;
constexpr double deviation_per_mad = 1.4826;
constexpr std::size_t shortest_drift = 4;

/// The standard deviation of one run, from the differences between neighbours. A step changes only
/// one of those, and a drift shifts them all alike.
double noise_of(const std::vector<double>& logs) {
  std::vector<double> differences;
  for (std::size_t i = 1; i < logs.size(); ++i)
    differences.push_back((logs[i] - logs[i - 1]) / std::sqrt(2));
  if (differences.empty()) return assumed_noise;
  const double middle = median(differences);
  for (double& difference : differences) difference = std::abs(difference - middle);
  const double limit =
      outlying * std::max(deviation_per_mad * median(differences), assumed_noise / 2);
  double squares = weight_of_assumption * assumed_noise * assumed_noise;
  double count = weight_of_assumption;
  for (const double difference : differences) {
    if (difference > limit) continue;
    squares += difference * difference;
    ++count;
  }
  return std::sqrt(squares / count);
}

/// A run that lies far beyond both its neighbours takes the nearer one's value.
std::vector<double> without_spikes(const std::vector<double>& logs, double noise) {
  std::vector<double> calm = logs;
  for (std::size_t i = 1; i + 1 < logs.size(); ++i) {
    const auto [low, high] = std::minmax(calm[i - 1], logs[i + 1]);
    const double nearest = std::clamp(logs[i], low, high);
    if (std::abs(logs[i] - nearest) > outlying * noise) calm[i] = nearest;
  }
  return calm;
}

/// Least-squares fits to any stretch of a series, each in constant time.
class Fits {
 public:
  struct Fit {
    TrendSegment segment;
    double squared_error = 0;
  };

  explicit Fits(const std::vector<double>& logs) : origin_(logs.front()), sums_(1) {
    for (std::size_t i = 0; i < logs.size(); ++i) {
      const double y = logs[i] - origin_;
      const Sums before = sums_.back();
      sums_.push_back({before.y + y, before.yy + y * y, before.xy + static_cast<double>(i) * y});
    }
  }

  Fit fit(std::size_t begin, std::size_t end, bool with_slope) const {
    const auto count = static_cast<double>(end - begin);
    const double sum = sums_[end].y - sums_[begin].y;
    const double half = (count - 1) / 2;
    const double covariance =
        sums_[end].xy - sums_[begin].xy - (static_cast<double>(begin) + half) * sum;
    const double slope = with_slope ? covariance / (count * (count * count - 1) / 12) : 0;
    return {{begin, end, std::exp(origin_ + sum / count - slope * half), std::exp(slope)},
            sums_[end].yy - sums_[begin].yy - sum * sum / count - slope * covariance};
  }

 private:
  struct Sums {
    double y = 0;
    double yy = 0;
    double xy = 0;
  };

  double origin_;
  /// Of the runs before each index.
  std::vector<Sums> sums_;
};

}  // namespace

double TrendSegment::at(std::size_t index) const {
  return first * std::pow(factor_per_run, static_cast<double>(index - begin));
}

std::vector<TrendSegment> find_segments(const std::vector<double>& times) {
  const std::size_t count = times.size();
  std::vector<double> logs(count);
  std::ranges::transform(times, logs.begin(), [](double time) { return std::log(time); });
  const double noise = noise_of(logs);
  const Fits fits(without_spikes(logs, noise));
  // Schwarz's criterion would charge 2 ln n for a segment. A job watches hundreds of series at
  // once, so that is raised until a false change in any of them is rare.
  const double penalty = noise * noise * (3 * std::log(count) + 6);

  // The cheapest partition of the first `end` runs, and its last segment.
  std::vector<double> cost(count + 1, std::numeric_limits<double>::infinity());
  std::vector<TrendSegment> last(count + 1);
  cost[0] = 0;
  for (std::size_t end = 1; end <= count; ++end) {
    const auto consider = [&](std::size_t begin, bool with_slope) {
      const Fits::Fit fit = fits.fit(begin, end, with_slope);
      const double total = cost[begin] + fit.squared_error + (with_slope ? 1.5 : 1) * penalty;
      if (total >= cost[end]) return;
      cost[end] = total;
      last[end] = fit.segment;
    };
    for (std::size_t begin = 0; begin < end; ++begin) {
      if (end - begin > 1 || begin == 0 || end == count) consider(begin, false);
      if (end - begin >= shortest_drift) consider(begin, true);
    }
  }
  std::vector<TrendSegment> segments;
  for (std::size_t end = count; end > 0; end = last[end].begin) segments.push_back(last[end]);
  std::ranges::reverse(segments);
  return segments;
}

}  // namespace gpuprim
