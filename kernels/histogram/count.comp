#version 460
// Adds the keys of args.source to args.bins, which start at zero. With COPIES, a workgroup counts
// in shared memory first. Lanes then take different copies of a bin, which lie in different banks,
// so that equal keys do not queue.
#include "lib/dispatch.glsl"
#include "lib/element.glsl"
#include "lib/subgroup.glsl"
#include "lib/tile.glsl"

#if COPIES

shared uint copies[BUCKETS * COPIES];

void start_counting() {
  for (uint at = thread_index(); at < BUCKETS * COPIES; at += WORKGROUP) copies[at] = 0;
  barrier();
}

void count(uint key) { atomicAdd(copies[key * COPIES + thread_index() % COPIES], 1); }

void finish_counting() {
  barrier();
  for (uint bin = thread_index(); bin < BUCKETS; bin += WORKGROUP) {
    uint total = 0;
    // Each lane starts at another copy, and so at another bank.
    for (uint copy = 0; copy < COPIES; ++copy) {
      total += copies[bin * COPIES + (bin + copy) % COPIES];
    }
    if (total != 0) atomicAdd(Words(args.bins).at[bin], total);
  }
}

#else

void start_counting() {}
void count(uint key) { atomicAdd(Words(args.bins).at[key], 1); }
void finish_counting() {}

#endif

void main() {
  if (tile_index() >= tile_count()) return;
  start_counting();
  for (uint tile = tile_index(); tile < tile_count(); tile += group_count()) {
    uint keys[ITEMS];
    load_tile(args.source, tile, BUCKETS, keys);
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      if (keys[item] < BUCKETS) count(keys[item]);
    }
  }
  finish_counting();
}
