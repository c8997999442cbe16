#pragma once

#include <array>
#include <cstdint>

#include "backends/backend.hpp"

namespace gpuprim {

/// The counters that a sample's comparisons add to. kernels/harness/compare.comp has the same.
struct Tally {
  /// The workgroups that ran.
  std::uint32_t workgroups;
  /// The threads that saw an unexpected item.
  std::uint32_t mismatches;
  /// Two checksums of the floats that were compared with bounds.
  std::array<std::uint32_t, 2> checksums;
};

/// Host memory through which a sample proves that it ran. The sample copies `start` to the device,
/// its comparisons add to that copy, and it copies the sums to `end`. The counters start from a new
/// number each time, so neither a step that was dropped nor an earlier sample's sums can pass.
struct Mailbox {
  Tally start;
  Tally end;

  /// Call it before each submission. The mailbox must have been zeroed once.
  void renew();
  /// What the comparisons found. Throws NothingRan unless all their `workgroups` ran.
  Reading read(std::uint32_t workgroups) const;
};

}  // namespace gpuprim
