#pragma once

#include <vector>

#include "report/trend.hpp"

namespace gpuprim {

/// What one results file says of one case on one model of device.
struct Observation {
  /// Its place among the HistoryFiles.
  std::size_t run = 0;
  /// One for each process.
  std::vector<double> medians_us;
  std::string driver;
  std::string queue;
};

/// One for each run.
std::vector<double> times_of(const std::vector<Observation>& series);

/// All of a Trend but its names and failures, from at least one observation. `common_noise` is that
/// of the whole history.
Trend trend_of(const std::vector<Observation>& series, const std::vector<HistoryFile>& files,
               Margins margins, double common_noise);

}  // namespace gpuprim
