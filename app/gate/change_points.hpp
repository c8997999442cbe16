#pragma once

// Finds where a series of times steps or drifts, by optimal partitioning.

#include <cstddef>
#include <vector>

namespace gpuprim {

/// A stretch of a series over which the time is constant, or changes by the same factor each run.
struct TrendSegment {
  std::size_t begin = 0;
  std::size_t end = 0;
  /// The fitted time at `begin`.
  double first = 0;
  /// 1 unless it drifts.
  double factor_per_run = 1;

  std::size_t size() const { return end - begin; }
  bool drifts() const { return factor_per_run != 1; }
  double at(std::size_t index) const;
  double last() const { return at(end - 1); }
};

/// The segments that cover the times, of which there must be at least one. Only the first and the
/// last segment can be a single run, because one odd run between others is taken for noise.
std::vector<TrendSegment> find_segments(const std::vector<double>& times, double noise);

}  // namespace gpuprim
