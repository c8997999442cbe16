#version 460
// Counts the items in each of BUCKETS bins, and ignores those that have no bin. With SHARED_BINS, a
// workgroup counts in shared memory first. Bins that do not fit there are cut into SLICES, and each share
// of the items is read by one workgroup for each slice. Those run together, so all but one find it in the cache.
//
// Reads:  args.source
// Writes: args.bins, which must start at zero unless there are tallies; args.tallies
// Needs:  BUCKETS, SLICES, SHARED_BINS, ARRIVAL_BITS, HAS_RANGE, and the macros of lib/tile.glsl and, with a range,
//         even_bins.glsl. With a range, ITEMS is at most 32.
#include "lib/tile.glsl"

// With no items, there is still one share, to write the bins.
uint share_count() { return clamp(tile_count(), 1, group_count() / SLICES); }

#if ARRIVAL_BITS
// Tallies save a small histogram the dispatch that would clear its bins. A bin's tally has its count
// so far, and in the low ARRIVAL_BITS how many workgroups have added to that. The last of them writes
// the bin, and leaves the tally zero for the next run.
#if ARRIVAL_BITS == 32
#extension GL_EXT_shader_atomic_int64 : require
#define Tally uint64_t
#else
#define Tally uint
#endif
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Tallies { Tally at[]; };

void add_to_bin(uint bin, uint count) {
  Tally earlier = atomicAdd(Tallies(args.tallies).at[bin], Tally(count) << ARRIVAL_BITS | 1);
  if (earlier % (Tally(1) << ARRIVAL_BITS) == share_count() - 1) {
    Words(args.bins).at[bin] = uint(earlier >> ARRIVAL_BITS) + count;
    STORE_RELAXED(Tallies(args.tallies).at[bin], Tally(0));
  }
}
#else
void add_to_bin(uint bin, uint count) {
  if (count != 0) atomicAdd(Words(args.bins).at[bin], count);
}
#endif

#if SHARED_BINS

const uint SLICE_BINS = (BUCKETS + SLICES - 1) / SLICES;
uint first_bin() { return tile_index() % SLICES * SLICE_BINS; }

shared uint own_bins[SLICE_BINS];

void start_counting() {
  for (uint own = thread_index(); own < SLICE_BINS; own += WORKGROUP) own_bins[own] = 0;
  barrier();
}

void count(uint bin) {
  if (SLICES == 1 || bin - first_bin() < SLICE_BINS) atomicAdd(own_bins[bin - first_bin()], 1);
}

void finish_counting() {
  barrier();
  for (uint own = thread_index(); own < min(SLICE_BINS, BUCKETS - first_bin()); own += WORKGROUP) {
    add_to_bin(first_bin() + own, own_bins[own]);
  }
}

#else

void start_counting() {}
void count(uint bin) { add_to_bin(bin, 1); }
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
    count(bin_of(LOAD_ITEM(args.source, tile * TILE + place_in_tile(findLSB(put_off)))));
  }
}
#elif defined(ITEM_BITS)
// Every narrow key may have a bin, so none can serve as padding.
void count_tile(uint tile) {
  uint keys[ITEMS];
  load_tile(args.source, tile, 0, keys);
  uint remaining = item_count() - tile * TILE;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint bin = keys[item] >> PAD_BITS;
    if (all(bvec2(bin < BUCKETS, place_in_tile(item) < remaining))) count(bin);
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
  uint share = tile_index() / SLICES;
  if (share >= share_count()) return;
  start_counting();
  for (uint tile = share; tile < tile_count(); tile += group_count() / SLICES) count_tile(tile);
  finish_counting();
}
