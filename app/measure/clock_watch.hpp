#pragma once

#include <functional>
#include <limits>

#include "measure/timed_backend.hpp"

namespace gpuprim {

/// Keeps the device's clock at full speed. An idle GPU slows down severalfold, and its samples
/// still agree with each other, so only a fixed piece of arithmetic can tell.
class ClockWatch {
 public:
  struct Probes {
    /// Times the arithmetic.
    std::function<double()> time_us;
    /// Keeps the device busy for a moment.
    std::function<void()> load;
  };
  struct Durations {
    /// The first warm-up has no faster time to aim for, so it lasts this long.
    double first_s = 0.6;
    double longest_s = 2;
  };

  ClockWatch(Probes probes, Durations durations)
      : probes_(std::move(probes)), durations_(durations) {}

  /// Loads the device until the arithmetic is as fast as it has ever been, or time is up.
  void warm_up();
  /// False if the clock is low now, or was low until now.
  bool is_steady();
  /// Call it after work in which the device may have idled, such as a check on the host. If that
  /// took long enough for the clock to fall, and it has, this warms the device up again.
  void recover_after(double seconds);

 private:
  Probes probes_;
  Durations durations_;
  double fastest_us_ = std::numeric_limits<double>::infinity();
};

ClockWatch::Probes clock_probes(TimedBackend& timed);

}  // namespace gpuprim
