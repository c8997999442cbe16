#pragma once

#include <vector>

#include "measure/result.hpp"
#include "report/comparison.hpp"

namespace gpuprim {

inline constexpr std::size_t least_processes_for_bounds = 5;
inline constexpr double least_threshold_without_bounds = 0.10;

/// Judges one median from each process. Samples from one process agree far better than processes
/// do, so a test on samples would flag unchanged code.
Judgement judge(const std::vector<double>& base_us, const std::vector<double>& new_us,
                Margins margins);

/// The same from each process's samples. With too few processes for bounds, a change is
/// inconclusive if the two sides' intervals overlap.
Judgement judge(const Timing& base, const Timing& latest, Margins margins);

/// For a ratio to `base_us` that lies in this interval.
Verdict verdict_for(Interval ratio, double base_us, Margins margins);

/// `result` is the newest result of the case, which only the verdict `failed` needs.
bool is_excused(Verdict verdict, const Result* result, const Excuses& excuses);

/// How many of the m × n pairwise ratios lie outside the 99% bounds at each end.
std::size_t pairs_outside_bounds(std::size_t m, std::size_t n);

}  // namespace gpuprim
