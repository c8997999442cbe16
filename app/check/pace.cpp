#include "check/pace.hpp"

#include <algorithm>
#include <cmath>

namespace gpuprim {
namespace {

/// The time of a smaller case is mostly overhead.
constexpr std::uint64_t least_telling_size = 4096;

}  // namespace

void Pace::record(std::uint64_t size, double seconds) {
  if (size < least_telling_size || size < 2 * size_) return;
  if (size_ != 0) {
    const double growth = static_cast<double>(size) / static_cast<double>(size_);
    power_ = std::clamp(std::log(seconds / seconds_) / std::log(growth), 1.0, 2.0);
  }
  size_ = size;
  seconds_ = seconds;
}

double Pace::seconds_for(std::uint64_t size) const {
  if (size_ == 0) return 0;
  return seconds_ * std::pow(static_cast<double>(size) / static_cast<double>(size_), power_);
}

}  // namespace gpuprim
