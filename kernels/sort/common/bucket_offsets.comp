#version 460
// Finds where each bucket starts by a binary search of the sorted keys, one bucket for each thread.
// Only a bucket sort of several passes needs this, because a single pass knows the starts already.
//
// Reads:  args.sorted, args.buckets
// Writes: args.offsets, which ends with the count
// Needs:  WORKGROUP
#include "lib/dispatch.glsl"

void main() {
  uint bucket = tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  if (bucket > args.buckets) return;
  uint low = 0, high = item_count();
  while (low < high) {
    uint middle = (low + high) / 2;
    if (Words(args.sorted).at[middle] < bucket) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  Words(args.offsets).at[bucket] = low;
}
