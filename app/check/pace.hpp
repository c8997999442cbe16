#pragma once

#include <cstdint>

namespace gpuprim {

/// Foresees how long a case will take, from the smaller cases of its series. A shader whose time
/// grows with the square of its input would else be given a size at which it seems to hang.
class Pace {
 public:
  void record(std::uint64_t size, double seconds);
  double seconds_for(std::uint64_t size) const;

 private:
  std::uint64_t size_ = 0;
  double seconds_ = 0;
  /// The time grows with this power of the size.
  double power_ = 1;
};

}  // namespace gpuprim
