#version 460
// Fills in the sorted keys from the buckets' offsets. The workgroup finds the buckets of its tile's two ends, and
// each item then searches between those. In a large sort they are the same, or neighbours.
//
// Reads:  args.offsets
// Writes: args.keys_out
// Needs:  BUCKETS, and the macros of lib/tile.glsl
#include "lib/search.glsl"
#include "lib/tile.glsl"

bool lies_before(uint offset, uint bucket) { return Words(args.offsets).at[bucket + 1] <= offset; }

void fill_tile(uint tile) {
  uint first = tile * TILE, last = min(first + TILE, item_count()) - 1;
  uvec2 ends = workgroup_search(uvec2(first, last), uvec2(0), uvec2(BUCKETS));
  uint keys[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) keys[item] = ends.x;
  for (uint stride = 1u << findMSB(2 * (ends.y - ends.x) + 1) >> 1; stride != 0; stride /= 2) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      uint higher = min(keys[item] + stride, ends.y);
      keys[item] = lies_before(first + place_in_tile(item), higher - 1) ? higher : keys[item];
    }
  }
  store_tile(args.keys_out, tile, keys);
}

void main() {
  for (uint tile = tile_index(); tile < tile_count(); tile += group_count()) {
    fill_tile(tile);
    barrier();
  }
}
