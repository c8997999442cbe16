#pragma once

// The settings of the sort's algorithms. docs/commands.md says what each one does.

#include "primitives/common/lookback.hpp"

namespace gpuprim {

struct Digits {
  std::uint32_t digit_bits = 0;

  void bind(const Binder& bind);
  /// Narrower digits have longer runs and fewer ballots. So unless the case fixes them, a bucket
  /// sort takes the narrowest that need no more passes.
  void fit_to_buckets(const Case& subject);
};

/// Of the scatters that find their tile's place by looking back at the tiles before.
struct ChainedScan : LookBack, Digits {
  /// How many earlier tiles' states a tile loads at once.
  std::uint32_t window = 0;
  /// Unless this is 0, whole pairs pass through the stage in so many rounds. Each algorithm binds
  /// it.
  std::uint32_t pair_rounds = 0;

  void bind(const Binder& bind);
};

struct Onesweep : ChainedScan {
  std::uint32_t atomic_ranks = 0;
  std::uint32_t aligned_runs = 0;
  /// Unless this is 0, keys alone pass through the stage in so many rounds.
  std::uint32_t key_rounds = 0;
  /// The shape of the top-digit route's local sort. With no items, the route is off.
  std::uint32_t local_sort_items = 0;
  std::uint32_t local_sort_workgroup = 0;
  std::uint32_t misrank = 0;
  std::uint32_t misjudge = 0;

  void bind(const Binder& bind);
};

/// A bucket sort's keys never pass alone in rounds, and `late_stage` names a setting of `counting`.
struct BucketOnesweep : Onesweep {
  void bind(const Binder& bind);
};

/// Onesweep on rows has only its plainest route.
struct RowOnesweep : Onesweep {
  void bind(const Binder& bind);
};

struct Counting : ChainedScan {
  /// Whether the values wait for the counters' shared memory, in place of having their own.
  std::uint32_t stages_late = 0;

  void bind(const Binder& bind);
};

struct SampleSort {
  /// Unless this is 0, a larger count goes to the stand-in.
  std::uint32_t count_limit = 0;
  /// With 0, it sorts whatever keys it gets.
  std::uint32_t has_stand_in = 0;
  std::uint32_t misjudge = 0;
  std::uint32_t missample = 0;

  void bind(const Binder& bind);
};

struct Merge {
  std::uint32_t groups = 0;

  void bind(const Binder& bind);
};

struct Interpolation {
  /// The most runs that a pass merges into one.
  std::uint32_t ways = 0;

  void bind(const Binder& bind);
};

/// Of onesweep on the segments that are too long for another algorithm.
struct LongSegments {
  std::uint32_t workgroup = 0;
  std::uint32_t items = 0;
  RowOnesweep onesweep;

  void bind(const Binder& bind);
};

struct MergeOnesweep : Merge {
  /// A segment that would need more merge passes goes to onesweep.
  std::uint32_t merges = 0;
  LongSegments long_segments;

  void bind(const Binder& bind);
};

}  // namespace gpuprim
