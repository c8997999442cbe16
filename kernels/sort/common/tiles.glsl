// How the sort's kernels divide the keys among workgroups and threads.
//
// Needs: WORKGROUP, ITEMS, SUBGROUP
#ifndef SORT_COMMON_TILES_GLSL
#define SORT_COMMON_TILES_GLSL

#include "lib/tile.glsl"

// Each subgroup owns this many consecutive items of a tile.
const uint SUBGROUP_ITEMS = SUBGROUP * ITEMS;

// Where in the tile one of this thread's items lies. A subgroup's items are striped over its lanes,
// so loads are coalesced, and visiting item 0, 1, 2... lane by lane follows the input order.
uint striped_index(uint item) {
  return subgroup_index() * ITEMS * SUBGROUP + lane_index() + item * SUBGROUP;
}

// Whether this workgroup has no tile. With no keys at all the first workgroup still runs, because
// it writes the buckets' offsets.
bool is_spare_group() { return tile_index() >= max(tile_count(), 1); }

#endif
