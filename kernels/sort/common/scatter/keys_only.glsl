// Scatters a tile of keys that have no values.
//
// Reads:  the pass's source of keys
// Writes: its target
// Needs:  ATOMIC_RANKS, MISRANK, and what steps.glsl needs
#ifndef SORT_COMMON_SCATTER_KEYS_ONLY_GLSL
#define SORT_COMMON_SCATTER_KEYS_ONLY_GLSL

#include "sort/common/scatter/repair.glsl"
#include "sort/common/scatter/store_by_rank.glsl"
#include "sort/common/scatter/steps.glsl"

void rank_and_stage(Tile tile, Key keys[ITEMS]) {
  // The opaque zero makes the compiler extract each digit again, not keep it from the counting.
  uint pass = tile.pass.index + opaque_zero;
  UNROLL for (uint step = 0; step < ITEMS; ++step) {
    Key key = keys[MISRANK == 1 ? ITEMS - 1 - step : step];  // MISRANK tests the repair.
    stage(take_rank(digit_of(key, pass)), key);
  }
}

void scatter_tile(Tile tile) {
  Key keys[ITEMS];
  load_keys(tile, keys);
  scan_global_counts();
  count_digits(tile, keys);
  rank_and_stage(tile, keys);
  find_global_offsets(tile);
  RankStore store;
  store_by_rank(KEYS, tile, tile.keys.target, store);
#if ATOMIC_RANKS
  bool saw_misplaced_key = is_key_among_padding(tile, 0);
  repair_if_unstable(tile, store.saw_disorder || saw_misplaced_key);
#endif
}

#endif
