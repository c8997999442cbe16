#include "primitives/top_k/sample.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <limits>
#include <vector>

namespace gpuprim {
namespace {

constexpr double hardly_ever = 1e-7;
constexpr double seldom = 0.025;

/// How many items reach the threshold with a given rank, in strides. If `x` strides of items are
/// the best, a team has sampled one of them with a probability between 1 - exp(-x / teams), where
/// they lie anywhere, and x / teams, where they lie together. The probability at which `rank` teams
/// have done so has a beta distribution.
struct Reach {
  double teams = 0;

  /// It is less than this with at most that probability.
  double least(double rank, double probability) const {
    return teams * boost::math::ibeta_inv(rank, teams - rank + 1, probability);
  }
  /// It is more than this with about that probability.
  double most(double rank, double probability) const {
    return -teams * std::log1p(-least(rank, 1 - probability) / teams);
  }
};

}  // namespace

ThresholdSample choose_threshold_sample(std::uint64_t items, std::uint32_t k, std::uint32_t teams,
                                        double sample_cost) {
  // Listing an item costs about half as much as ranking it. Higher ranks lose too many samples to
  // better ones of the same team.
  constexpr double listing_cost = 0.5;
  const std::uint32_t most_rank = std::min(teams * 3 / 4, 64U);
  const Reach reach{static_cast<double>(teams)};
  const double all_samples_cost = static_cast<double>(items) * sample_cost;
  // By rank: the least stride at which the threshold seldom fails, and its usual reach.
  std::vector<double> strict_strides{std::numeric_limits<double>::infinity()};
  std::vector<double> medians{0};
  ThresholdSample best;
  double least_cost = std::numeric_limits<double>::infinity();
  for (std::uint32_t lenient = 1; lenient <= most_rank; ++lenient) {
    // The better samples reach a threshold too, so a rank of k is enough at any stride.
    const auto least_stride = [&](double failures) {
      return lenient >= k ? 1 : k / reach.least(lenient, failures);
    };
    strict_strides.push_back(least_stride(seldom));
    medians.push_back(reach.most(lenient, 0.5));
    const double safe_stride = least_stride(hardly_ever);
    for (std::uint32_t strict = 1; strict <= lenient; ++strict) {
      const double cost_of_stride = medians[strict] + listing_cost * medians[lenient];
      const double stride = std::ceil(std::max(
          {safe_stride, strict_strides[strict], std::sqrt(all_samples_cost / cost_of_stride)}));
      const double cost = all_samples_cost / stride + cost_of_stride * stride;
      if (cost >= least_cost) continue;
      least_cost = cost;
      best = {static_cast<std::uint64_t>(stride), strict, lenient};
    }
  }
  const auto in_items = [&](double strides) {
    return std::min(static_cast<std::uint64_t>(strides * static_cast<double>(best.stride)), items);
  };
  best.likely_favourites = in_items(reach.most(best.strict_rank, 0.1));
  // The best samples of sorted keys come from two rounds, and so may share their teams in pairs.
  // The items past the last whole stride have no sample, and add one more.
  best.most_candidates =
      in_items(std::max(reach.most(best.lenient_rank, hardly_ever), 2.0 * best.lenient_rank) + 1);
  return best;
}

}  // namespace gpuprim
