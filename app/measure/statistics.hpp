#pragma once

#include <vector>

namespace gpuprim {

struct Interval {
  double low = 0;
  double high = 0;
};

/// These need at least one value.
double median(std::vector<double> values);

/// The median's 95% confidence interval, from ranks alone. Below six values it is their range,
/// and less certain than that.
Interval median_interval(std::vector<double> values);

double geometric_mean(const std::vector<double>& values);

}  // namespace gpuprim
