#version 460
// Counts the items in each of BUCKETS bins, and ignores those that have no bin. With COPIES, a
// workgroup counts in shared memory first. Neighbouring lanes then use different copies of a bin,
// which lie in different banks, so that their atomics do not wait for each other on equal items.
//
// Reads:  args.source
// Writes: args.bins, which must start at zero
// Needs:  BUCKETS, COPIES, HAS_RANGE, and the macros of lib/tile.glsl and, with a range, even_bins.glsl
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

// Every item may have a bin, so the padding is told by its place.
bool is_counted(Element item, uint tile, uint index) {
  return all(bvec2(has_bin(item), place_in_tile(index) < item_count() - tile * TILE));
}
#else
// A key is its own bin. A tile is padded with BUCKETS, so this leaves the padding out too.
bool is_counted(uint key, uint tile, uint index) { return key < BUCKETS; }
uint bin_of(uint key) { return key; }
#endif

void main() {
  if (tile_index() >= tile_count()) return;
  start_counting();
  for (uint tile = tile_index(); tile < tile_count(); tile += group_count()) {
    Element items[ITEMS];
    load_tile(args.source, tile, Element(BUCKETS), items);
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      if (is_counted(items[item], tile, item)) count(bin_of(items[item]));
    }
  }
  finish_counting();
}
