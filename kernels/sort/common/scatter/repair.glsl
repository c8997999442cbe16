// Checks atomic ranks, and scatters the tile again if they were not stable.
//
// With ATOMIC_RANKS, lanes with the same digit get their ranks from atomicAdd, in whatever order
// the device serves them. That is much cheaper than ballots. The GPUs that we know serve them in
// lane order, but Vulkan does not promise it. When whole keys are sorted without values, equal keys
// cannot be told apart, so a tile is right if its staged keys ascend on all the bits sorted so far.
// A narrow key with a value has its place in the tile in its low 16 bits, and those must ascend among
// keys with the same digit.
//
// Reads:  the pass's source of keys, and of any values
// Writes: their targets
// Needs:  ATOMIC_RANKS, without which this file is empty
#ifndef SORT_COMMON_SCATTER_REPAIR_GLSL
#define SORT_COMMON_SCATTER_REPAIR_GLSL

#include "sort/common/scatter/ranking.glsl"
#include "sort/common/scatter/tile.glsl"

#if ATOMIC_RANKS

bool is_out_of_order(Pass pass, Key earlier, Key later) {
#if SORT_VALUE_WORDS
  return digit_of(earlier, pass.index) == digit_of(later, pass.index) ? (later & 0xFFFF) < (earlier & 0xFFFF) : false;
#else
  uint first_bit = PAD_BITS + findLSB(pass.mask) * DIGIT_BITS;
  Key sorted_bits = key_bits_below(PAD_BITS + (pass.index + 1) * DIGIT_BITS) & ~key_bits_below(first_bit);
  return is_below(later & sorted_bits, earlier & sorted_bits);
#endif
}

Key reload_key(Tile tile, uint item) {
  if (striped_index(item) >= tile.valid) return LAST_KEY;
  return to_key(LOAD_ITEM(tile.keys.source, tile.index * TILE + striped_index(item)));
}

void store_in_order(Tile tile, uint item, Key key, uint offset) {
  if (writes_keys(tile.pass)) STORE_ITEM(tile.keys.target, offset, from_key(key));
#if SORT_VALUE_WORDS
  PingPong values = value_buffers(tile.pass);
  uint index = tile.index * TILE + striped_index(item);
  SortValues(values.target).at[offset] =
      makes_indices(tile.pass) ? SortValue(index) : SortValues(values.source).at[index];
#endif
}

// Each digit's keys go to the same range of the target as before, so this overwrites all of the
// first attempt. Its loops are rolled and read the source again, so that it adds no registers to
// the usual path.
void scatter_in_order(Tile tile) {
  uint pass = tile.pass.index;
  clear_my_counters();
  [[dont_unroll]] for (uint item = 0; item < ITEMS; ++item) {
    atomicAdd(my_counter(digit_of(reload_key(tile, item), pass)), 1);
  }
  memoryBarrierBuffer();  // The first attempt's writes must land before the second's.
  barrier();
  uint earlier = 0;
  for (uint first = 0; first < RADIX; first += WORKGROUP) {
    assign_first_ranks(first, count_in_tile(first + thread_index()), earlier);
  }
  [[dont_unroll]] for (uint item = 0; item < ITEMS; ++item) {
    Key key = reload_key(tile, item);
    uint offset = digit_offset(digit_of(key, pass)) + take_rank_in_order(digit_of(key, pass));
    if (striped_index(item) < tile.valid) store_in_order(tile, item, key, offset);
  }
}

// A partial tile is padded with keys of all ones. The check for disorder cannot tell those from a
// real key whose sorted digits are all ones too, so this looks for real keys at the padding's ranks.
// The stage starts at the local rank `first_rank`.
bool is_key_among_padding(Tile tile, uint first_rank) {
  bool is_found = false;
  uint end = min(first_rank + STAGE_LENGTH, TILE);
  for (uint rank = max(tile.valid, first_rank) + thread_index(); rank < end; rank += WORKGROUP) {
    if (Key(staged(KEYS, rank - first_rank)) != LAST_KEY) is_found = true;
  }
  return is_found;
}

void repair_if_unstable(Tile tile, bool saw_disorder) {
  if (saw_disorder) RAISE(ranks_were_unstable);
  barrier();
  if (ranks_were_unstable != 0) scatter_in_order(tile);
}

#endif

#endif
