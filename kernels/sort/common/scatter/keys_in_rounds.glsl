// Scatters a tile of keys that have no values, through a stage that holds only STAGE_ITEMS of them.
// The ranks wait in registers, and the keys pass through the stage in rounds, from the lowest ranks
// up. Registers then limit the tile, and shared memory does not.
//
// Reads:  the pass's source of keys
// Writes: its target
// Needs:  STAGE_ITEMS, ATOMIC_RANKS, MISRANK, and what steps.glsl needs
#ifndef SORT_COMMON_SCATTER_KEYS_IN_ROUNDS_GLSL
#define SORT_COMMON_SCATTER_KEYS_IN_ROUNDS_GLSL

#include "sort/common/scatter/repair.glsl"
#include "sort/common/scatter/steps.glsl"

// What the check of atomic ranks carries from round to round.
struct OrderCheck {
  Key last_key;  // of the previous round
  bool saw_disorder;
};

void rank_keys(Tile tile, Key keys[ITEMS], out uint ranks[ITEMS]) {
  // The opaque zero makes the compiler extract each digit again, not keep it from the counting.
  uint pass = tile.pass.index + opaque_zero;
  UNROLL for (uint step = 0; step < ITEMS; ++step) {
    uint item = MISRANK == 1 ? ITEMS - 1 - step : step;  // MISRANK tests the repair.
    ranks[item] = take_rank(digit_of(keys[item], pass));
  }
}

// Stores the stage, whose first key has the local rank `first_rank`. The loop takes a few keys at a
// time and is not unrolled further, because the keys of later rounds still hold most registers.
void store_round(Tile tile, uint first_rank, inout OrderCheck check) {
  const uint BATCH = 4;
  uint count = min(tile.valid - min(first_rank, tile.valid), STAGE_ITEMS);
  [[dont_unroll]] for (uint first = thread_index(); first < count; first += BATCH * WORKGROUP) {
    Key keys[BATCH];
    uint offsets[BATCH];
    UNROLL for (uint i = 0; i < BATCH; ++i) {
      uint place = min(first + i * WORKGROUP, count - 1);
      keys[i] = Key(staged(KEYS, place));
      offsets[i] = digit_offset(digit_of(keys[i], tile.pass.index)) + first_rank + place;
#if ATOMIC_RANKS
      Key previous = Key(staged(KEYS, max(place, 1) - 1));
      if (is_out_of_order(tile.pass, previous, keys[i])) check.saw_disorder = true;
#endif
    }
    UNROLL for (uint i = 0; i < BATCH; ++i) {
      if (first + i * WORKGROUP < count) STORE_ITEM(tile.keys.target, offsets[i], from_key(keys[i]));
    }
  }
#if ATOMIC_RANKS
  if (is_out_of_order(tile.pass, check.last_key, Key(staged(KEYS, 0)))) check.saw_disorder = true;
  if (is_key_among_padding(tile, first_rank)) check.saw_disorder = true;
  check.last_key = Key(staged(KEYS, STAGE_ITEMS - 1));
#endif
}

void scatter_tile(Tile tile) {
  Key keys[ITEMS];
  load_keys(tile, keys);
  scan_global_counts();
  count_digits(tile, keys);
  uint ranks[ITEMS];
  rank_keys(tile, keys, ranks);
  find_global_offsets(tile);
  OrderCheck check = OrderCheck(Key(0), false);
  // Rounds that hold only padding run too, because the check has to see it.
  [[dont_unroll]] for (uint first_rank = 0; first_rank < TILE; first_rank += STAGE_ITEMS) {
    if (first_rank != 0) barrier();
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      // The subtraction wraps for the ranks of earlier rounds, so one comparison checks both ends.
      uint place = ranks[item] - first_rank;
      if (place < STAGE_ITEMS) stage(place, keys[item]);
    }
    barrier();
    store_round(tile, first_rank, check);
  }
#if ATOMIC_RANKS
  repair_if_unstable(tile, check.saw_disorder);
#endif
}

#endif
