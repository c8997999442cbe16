#version 460
// Finds where each bucket starts by a search of the sorted keys, one bucket for each thread.
// Only a bucket sort of several passes needs this, because a single pass knows the starts already.
//
// Reads:  args.sorted, args.buckets
// Writes: args.offsets, which ends with the count
// Needs:  WORKGROUP, and the macros of lib/storage.glsl
#include "lib/storage.glsl"

// A thread loads so many keys at once, which halves its round trips to memory.
const uint PROBES = 3;

void main() {
  uint bucket = tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  if (bucket > args.buckets) return;
  uint first = 0, end = item_count();
  for (uint span = end; span > 0; span /= PROBES + 1) {
    uint stride = span / (PROBES + 1) + 1, earlier = 0;
    [[unroll]] for (uint probe = 1; probe <= PROBES; ++probe) {
      earlier += uint(LOAD_ITEM(args.sorted, min(first + probe * stride, end) - 1) >> PAD_BITS < bucket);
    }
    first = min(first + earlier * stride, end);
  }
  Words(args.offsets).at[bucket] = first;
}
