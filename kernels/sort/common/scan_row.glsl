// Scans one row of a table that has a count for each tile.
//
// Reads and writes: the row that its caller names
// Needs: the macros of lib/subgroup.glsl
#ifndef SORT_COMMON_SCAN_ROW_GLSL
#define SORT_COMMON_SCAN_ROW_GLSL

#include "lib/counting.glsl"
#include "lib/workgroup.glsl"

// Replaces each count with the sum of those before it, and returns the sum of them all.
uint scan_row(Address address, uint tiles) {
  const uint PER_THREAD = 8;
  Words row = Words(address);
  uint earlier = 0;
  for (uint chunk = 0; chunk < tiles; chunk += WORKGROUP * PER_THREAD) {
    uint first = chunk + thread_index() * PER_THREAD, counts[PER_THREAD], sum = 0;
    [[unroll]] for (uint i = 0; i < PER_THREAD; ++i) counts[i] = first + i < tiles ? row.at[first + i] : 0;
    [[unroll]] for (uint i = 0; i < PER_THREAD; ++i) sum += counts[i];
    Scanned scanned = workgroup_scan(sum);
    sum = earlier + scanned.before;
    [[unroll]] for (uint i = 0; i < PER_THREAD; ++i) {
      if (first + i < tiles) row.at[first + i] = sum;
      sum += counts[i];
    }
    earlier += scanned.total;
    barrier();
  }
  return earlier;
}

#endif
