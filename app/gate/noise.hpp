#pragma once

// How far a case's time varies from run to run when nothing has changed. Each figure is the
// standard deviation of one run's logarithm.

#include <vector>

namespace gpuprim {

/// From the times of all a history's series together. A few nights say little about one case, but
/// much about a hundred.
double common_noise(const std::vector<std::vector<double>>& all_times);

/// One series' own noise, raised towards the common one as far as so many runs leave room for
/// doubt.
double noise_of(const std::vector<double>& times, double common);

}  // namespace gpuprim
