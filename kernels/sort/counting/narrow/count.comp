#version 460
// Counts narrow keys in shared memory. The groups of bins are cut into SLICES that fit there, and each
// share of the keys is read by one workgroup for each slice. With two BINS_IN_WORD there are half as
// many slices, and a count's top bit is moved to memory before the count could overflow.
//
// Reads:  args.source
// Writes: args.counts
// Needs:  SLICES, BINS_IN_WORD, and the macros of bins.glsl. A tile has at most 2^15 items.
#include "sort/counting/narrow/bins.glsl"

const uint SLICE_GROUPS = (GROUPS + SLICES - 1) / SLICES, SLICE_BINS = SLICE_GROUPS * GROUP_BINS;
const uint SLICE_WORDS = SLICE_BINS / BINS_IN_WORD;
shared uint own_bins[SLICE_WORDS];
shared uint own_groups[SLICE_GROUPS];

uint side = next_side;
uint first_bin = tile_index() % SLICES * SLICE_BINS;

void count(Element item) {
  uint own = bin_of(item) - first_bin;
  if (SLICES == 1 || own < SLICE_BINS) atomicAdd(own_bins[own / BINS_IN_WORD], own % BINS_IN_WORD * 0xFFFF + 1);
}

void count_tile(uint tile) {
  Element items[ITEMS];
  load_tile(args.source, tile, Element(0), items);
  uint remaining = item_count() - tile * TILE;
  if (remaining >= TILE) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) count(items[item]);
  } else {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      if (place_in_tile(item) < remaining) count(items[item]);
    }
  }
}

void add_to_bin(uint own, uint keys) {
  if (keys != 0) atomicAdd(side_word(side, FIRST_BIN + first_bin + own), keys);
}

// Leaves each count below 2^15.
void move_top_bits() {
  barrier();
  for (uint word = thread_index(); word < SLICE_WORDS; word += WORKGROUP) {
    uint bits = own_bins[word] & 0x80008000u;
    if (bits == 0) continue;
    own_bins[word] ^= bits;
    add_to_bin(2 * word, bits & 0xFFFF);
    add_to_bin(2 * word + 1, bits >> 16);
    atomicAdd(own_groups[2 * word / GROUP_BINS], (bits & 0xFFFF) + (bits >> 16));
  }
  barrier();
}

// Each subgroup takes whole groups.
void add_to_counts() {
  for (uint first = 0; first < SLICE_GROUPS; first += SUBGROUPS) {
    uint group = first + subgroup_index(), total = 0;
    if (group < SLICE_GROUPS) {
      UNROLL for (uint turn = 0; turn < GROUP_BINS / SUBGROUP; ++turn) {
        uint own = group * GROUP_BINS + turn * SUBGROUP + lane_index();
        uint keys = own_bins[own / BINS_IN_WORD];
        if (BINS_IN_WORD == 2) keys = keys >> own % 2 * 16 & 0xFFFF;
        add_to_bin(own, keys);
        total += keys;
      }
    }
    total = subgroup_reduce(total);
    if (lane_index() == 0 && total != 0) own_groups[group] += total;
  }
  barrier();
  for (uint group = thread_index(); group < SLICE_GROUPS; group += WORKGROUP) {
    if (own_groups[group] != 0) atomicAdd(side_word(side, first_bin / GROUP_BINS + group), own_groups[group]);
  }
}

void main() {
  uint share = tile_index() / SLICES, shares = clamp(tile_count(), 1, group_count() / SLICES);
  if (share >= shares) return;
  for (uint word = thread_index(); word < SLICE_WORDS; word += WORKGROUP) own_bins[word] = 0;
  for (uint group = thread_index(); group < SLICE_GROUPS; group += WORKGROUP) own_groups[group] = 0;
  barrier();
  for (uint turn = 1, tile = share; tile < tile_count(); ++turn, tile += shares) {
    count_tile(tile);
    if (BINS_IN_WORD == 2 && turn % (0x8000 / TILE) == 0) move_top_bits();
  }
  barrier();
  add_to_counts();
  for (uint at = tile_index() * WORKGROUP + thread_index(); at < SIDE_WORDS; at += shares * SLICES * WORKGROUP) {
    side_word(1 - side, at) = 0;
  }
  if (tile_index() == 0 && is_first_thread()) this_side = side;
}
