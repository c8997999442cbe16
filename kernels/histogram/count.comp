#version 460
// Counts the keys below BUCKETS, and ignores the others. With COPIES, a workgroup counts in shared
// memory first. Neighbouring lanes then use different copies of a bin, which lie in different
// banks, so that their atomics do not wait for each other when the keys are equal.
//
// Reads:  args.source
// Writes: args.bins, which must start at zero
// Needs:  BUCKETS, COPIES, and the macros of lib/tile.glsl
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
    // Each lane starts at a different copy, which avoids bank conflicts.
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

// A tile is padded with BUCKETS, so this leaves the padding out too.
bool has_bin(uint key) { return key < BUCKETS; }

void main() {
  if (tile_index() >= tile_count()) return;
  start_counting();
  for (uint tile = tile_index(); tile < tile_count(); tile += group_count()) {
    uint keys[ITEMS];
    load_tile(args.source, tile, BUCKETS, keys);
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      if (has_bin(keys[item])) count(keys[item]);
    }
  }
  finish_counting();
}
