#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "experiment/selection.hpp"
#include "measure/settings.hpp"
#include "report/report.hpp"
#include "tune/space.hpp"

namespace gpuprim {

struct Search {
  /// One Result for each case, or fewer after an interrupt.
  std::function<std::vector<Result>(const Group&, const Method&)> measure;
  /// Seconds left for this class.
  std::function<double()> seconds_left;
  Target target;
  Sweeps bounds;
  /// For the finalists.
  Method method;
};

/// Screens candidates, nearest to the best so far first, until they or the time run out. Then it
/// checks the fastest on edge sizes and times them in turn. Every case's last Result is added to
/// `results`. Nothing wins if no candidate is correct.
std::optional<Winner> tune(const TuningClass& tuned, const Search& search,
                           std::vector<Result>& results);

}  // namespace gpuprim
