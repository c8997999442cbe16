#version 460
// Counts the items in each of BUCKETS bins, and ignores those that have no bin. With COPIES, a
// workgroup counts in shared memory first. Neighbouring lanes then use different copies of a bin,
// which lie in different banks, so that their atomics do not wait for each other on equal items.
//
// Reads:  args.source
// Writes: args.bins, which must start at zero
// Needs:  BUCKETS, COPIES, HAS_RANGE, and the macros of lib/tile.glsl and, with a range, even_bins.glsl.
//         With a range, ITEMS is at most 32.
#include "lib/tile.glsl"

#if COPIES

shared uint copies[BUCKETS * COPIES];

void start_counting() {
  for (uint at = thread_index(); at < BUCKETS * COPIES; at += WORKGROUP) copies[at] = 0;
  barrier();
}

void count(uint bin) { atomicAdd(copies[bin * COPIES + thread_index() % COPIES], 1); }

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
void count(uint bin) { atomicAdd(Words(args.bins).at[bin], 1); }
void finish_counting() {}

#endif

#if HAS_RANGE
#include "histogram/even_bins.glsl"

// The few items whose bin takes a search are put off, which keeps the unrolled loop short.
void count_tile(uint tile) {
  Element items[ITEMS];
  load_tile(args.source, tile, Element(0), items);
  uint remaining = item_count() - tile * TILE;
  uint put_off = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    bool is_counted = all(bvec2(has_bin(items[item]), place_in_tile(item) < remaining));
    uvec2 bins = possible_bins(items[item]);
    if (all(bvec2(is_counted, bins.x == bins.y))) count(bins.x);
    put_off |= uint(all(bvec2(is_counted, bins.x != bins.y))) << item;
  }
  for (; put_off != 0; put_off &= put_off - 1) {
    count(bin_of(Elements(args.source).at[tile * TILE + place_in_tile(findLSB(put_off))]));
  }
}
#else
// A tile is padded with BUCKETS, so this leaves the padding out too.
bool has_bin(uint key) { return key < BUCKETS; }

void count_tile(uint tile) {
  uint keys[ITEMS];
  load_tile(args.source, tile, BUCKETS, keys);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (has_bin(keys[item])) count(keys[item]);
  }
}
#endif

void main() {
  if (tile_index() >= tile_count()) return;
  start_counting();
  for (uint tile = tile_index(); tile < tile_count(); tile += group_count()) count_tile(tile);
  finish_counting();
}
