// The fall-back of the look-back and the gather. Vulkan does not promise that an earlier tile's
// workgroup makes progress, so after a bounded wait a subgroup counts that tile's digits itself.
//
// Reads: the pass's source of keys
// Needs: the macros of a scatter
#ifndef SORT_ONESWEEP_RECOUNT_GLSL
#define SORT_ONESWEEP_RECOUNT_GLSL

#include "sort/common/scatter/ranking.glsl"
#include "sort/common/scatter/tile.glsl"

// Leaves the counts of tile `other` in my_counter, which the ranking no longer needs.
//
// Lavapipe 26 treats a subgroup's barrier as the workgroup's, which breaks when only some subgroups
// come here. A CPU device runs a subgroup's lanes in lockstep, so it can do without the barriers.
void recount_tile(Tile tile, uint other) {
#if CPU_DEVICE
  zero_my_counters();
#else
  clear_my_counters();
#endif
  [[dont_unroll]] for (uint at = lane_index(); at < TILE; at += SUBGROUP) {
    Key key = to_key(LOAD_ITEM(tile.keys.source, (other * TILE + at) * source_stride(tile.pass)));
    atomicAdd(my_counter(digit_of(key, tile.pass.index)), 1);
  }
#if !CPU_DEVICE
  subgroup_sync();
#endif
}

#endif
