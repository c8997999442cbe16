#pragma once

// What `history` finds.

#include <string>
#include <vector>

#include "base/text.hpp"
#include "report/comparison.hpp"

namespace gpuprim {

/// One of the results files, in the order of time.
struct HistoryFile {
  std::string file;
  /// Empty for a file that does not say.
  std::string started;
  Params labels;
};

struct TrendPoint {
  /// Its place among the HistoryFiles.
  std::size_t run = 0;
  double median_us = 0;
  /// The fitted time, which leaves the noise out.
  double level_us = 0;
  std::string driver;
};

struct TrendChange {
  /// Where the new level or the drift begins.
  std::string file;
  /// `step` or `drift`.
  std::string kind;
  /// The time that it leads to, over the time before it.
  double ratio = 1;
  /// What else changed there, such as the driver.
  std::string message;
};

struct TrendFailure {
  std::string file;
  std::string status;
  std::string message;
};

/// One case on one model of device.
struct Trend {
  std::string id;
  /// The device's name.
  std::string device;
  Verdict verdict = Verdict::same;
  /// The newest level over the best that lasted if it may be slower than that, and else over the
  /// first.
  double ratio = 1;
  std::vector<TrendChange> changes;
  /// Empty for a case that has only ever failed.
  std::vector<TrendPoint> points;
  /// In all the runs.
  std::vector<TrendFailure> failures;
  std::string message;
  bool expected_to_fail = false;
};

}  // namespace gpuprim
