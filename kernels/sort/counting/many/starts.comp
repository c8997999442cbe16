#version 460
// Scans the buckets' counts. Each workgroup takes a tile of them, and adds up the earlier ones by itself, which
// for at most 65,536 is quicker than waiting.
//
// Reads:  args.counts
// Writes: args.offsets
// Needs:  BUCKETS, and the macros of lib/tile.glsl
#include "lib/counting.glsl"
#include "lib/tile.glsl"
#include "lib/workgroup.glsl"

void main() {
  uint first = tile_index() * TILE + thread_index() * ITEMS, counts[ITEMS], sum = 0, earlier = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    counts[item] = first + item < BUCKETS ? Words(args.counts).at[first + item] : 0;
    sum += counts[item];
  }
  for (uint at = thread_index(); at < tile_index() * TILE / 4; at += WORKGROUP) {
    uvec4 four = Quads(args.counts).at[at];
    earlier += four.x + four.y + four.z + four.w;
  }
  earlier = workgroup_reduce(earlier);
  barrier();
  earlier += workgroup_scan(sum).before;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (first + item <= BUCKETS) Words(args.offsets).at[first + item] = earlier;
    earlier += counts[item];
  }
}
