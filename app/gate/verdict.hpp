#pragma once

#include <vector>

#include "report/comparison.hpp"

namespace gpuprim {

struct Margins {
  /// As a fraction.
  double threshold = 0.03;
  double floor_us = 2;
};

inline constexpr std::size_t least_processes_for_bounds = 5;
inline constexpr double least_threshold_without_bounds = 0.10;

/// Judges one median from each process. Samples from one process agree far better than processes
/// do, so a test on samples would flag unchanged code.
Judgement judge(const std::vector<double>& base_us, const std::vector<double>& new_us,
                Margins margins);

/// How many of the m × n pairwise ratios lie outside the 99% bounds at each end.
std::size_t pairs_outside_bounds(std::size_t m, std::size_t n);

}  // namespace gpuprim
