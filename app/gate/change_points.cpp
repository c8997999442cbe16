#include "gate/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gpuprim {
namespace {

/// In standard deviations.
constexpr double least_spike = 4;
constexpr std::size_t shortest_drift = 4;

/// A run that lies far beyond both its neighbours takes the nearer one's value.
std::vector<double> without_spikes(const std::vector<double>& logs, double noise) {
  std::vector<double> calm = logs;
  for (std::size_t i = 1; i + 1 < logs.size(); ++i) {
    const auto [low, high] = std::minmax(calm[i - 1], logs[i + 1]);
    const double nearest = std::clamp(logs[i], low, high);
    if (std::abs(logs[i] - nearest) > least_spike * noise) calm[i] = nearest;
  }
  return calm;
}

/// Least-squares fits to any stretch of a series, each in constant time.
class Fits {
 public:
  struct Fit {
    double first = 0;
    double slope = 0;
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
    return {origin_ + sum / count - slope * half, slope,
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

std::vector<TrendSegment> find_segments(const std::vector<double>& times, double noise) {
  const std::size_t count = times.size();
  std::vector<double> logs(count);
  std::ranges::transform(times, logs.begin(), [](double time) { return std::log(time); });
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
      last[end] = {begin, end, std::exp(fit.first), std::exp(fit.slope)};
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
