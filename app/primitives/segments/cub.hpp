#pragma once

// CUB's ways to work on segments. They read a key for each item from `segment keys`, or offsets
// from `segment offsets`, which `cub_prepare_segments` fills outside the timed region.

#include <cstdint>

#include "plan/library_call.hpp"
#include "primitives/segments/layout.hpp"

namespace gpuprim {

enum class SegmentForm : std::uint8_t {
  /// A scan has this from CCCL 3.3 on.
  by_offsets,
  by_key,
  /// For rows: an iterator computes each key, so that none is read.
  by_computed_key,
  /// For whole rows, from CCCL 3.1 on.
  fixed_size,
};

/// Fills those of `segment offsets`, `segment keys` and `segment indices` that the Plan has.
int cub_prepare_segments(LibraryCall& call, const Segments& segments);

/// These add f32 items if `is_float`, and else u32 items.
int cub_segmented_scan(LibraryCall& call, const Segments& segments, SegmentForm form, bool is_float,
                       bool inclusive);
int cub_segmented_reduce(LibraryCall& call, const Segments& segments, SegmentForm form,
                         bool is_float);
/// A reduction by key skips empty segments. This puts each of its totals in its segment's place.
int cub_spread_totals(LibraryCall& call, const Segments& segments);

}  // namespace gpuprim
