#version 460
// Finds where each bucket starts in args.sorted, for a sort of more than one pass.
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
