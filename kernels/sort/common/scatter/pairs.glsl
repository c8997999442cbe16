// Scatters a tile of keys, and then their values, through the same stage.
//
// Reads:  the pass's sources of keys and values
// Writes: their targets
// Needs:  ALIGNED_RUNS, and what values.glsl needs
#ifndef SORT_COMMON_SCATTER_PAIRS_GLSL
#define SORT_COMMON_SCATTER_PAIRS_GLSL

#include "sort/common/scatter/store_by_rank.glsl"
#include "sort/common/scatter/store_by_run.glsl"
#include "sort/common/scatter/values.glsl"

const bool BY_RUN = true, BY_RANK = false;

void store_staged(bool what, bool way, Tile tile, Address target, inout RankStore store) {
#if ALIGNED_RUNS
  if (way == BY_RUN) store_by_run(what, target);
#endif
  if (way == BY_RANK) store_by_rank(what, tile, target, store);
}

// Even where no keys are written, the walk by rank must note their digits for the values.
void store_keys(bool way, Tile tile, inout RankStore store) {
  if (!writes_keys(tile.pass)) {
    if (way == BY_RUN) return;
    tile.valid = 0;
  }
  store_staged(KEYS, way, tile, tile.keys.target, store);
}

// Each value takes its key's place in the stage.
void stage_values(Tile tile, uint ranks[RANK_WORDS], SortValue values[ITEMS]) {
  uint zero = opaque_zero;
  if (writes_packed(tile.pass)) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      uint rank = unpack_rank(ranks[item / 2], item, zero);
      stage(rank, values[item] | top_word(from_key(Key(staged(KEYS, rank)))) & ~INDEX_MASK);
    }
  } else {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      stage(unpack_rank(ranks[item / 2], item, zero), values[item]);
    }
  }
}

// Stores the staged keys, and then stages and stores the values.
void store_pairs(bool way, Tile tile, uint ranks[RANK_WORDS]) {
  RankStore store;
  // Where there are enough registers, the values load while the keys are stored.
  bool loads_early = ALIGNED_RUNS == 0 || way == BY_RUN;
  if (!loads_early) store_keys(way, tile, store);
  SortValue values[ITEMS];
  PingPong buffers = value_buffers(tile.pass);
  load_values(tile, buffers.source, values);
  if (loads_early) store_keys(way, tile, store);
  barrier();
  stage_values(tile, ranks, values);
  barrier();
  store_staged(VALUES, way, tile, buffers.target, store);
#if ATOMIC_RANKS
  repair_if_unstable(tile, store.saw_disorder);
#endif
}

// The last pass of an argsort, whose staged keys are packed words.
void store_unpacked_indices(Tile tile) {
  for (uint rank = thread_index(); rank < tile.valid; rank += WORKGROUP) {
    Key word = Key(staged(KEYS, rank));
    uint offset = digit_offset(digit_of(word, tile.pass.index)) + rank;
    Words(tile.keys.target).at[offset] = top_word(from_key(word)) & INDEX_MASK;
  }
}

void scatter_tile(Tile tile) {
  Key keys[ITEMS];
  load_keys(tile, keys);
  scan_global_counts();
  count_digits(tile, keys);
  uint ranks[RANK_WORDS];
  rank_keys(tile, keys, ranks);
  find_global_offsets(tile);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    stage(unpack_rank(ranks[item / 2], item, 0), keys[item]);
  }
  barrier();
  if (reads_packed(tile.pass)) {
    store_unpacked_indices(tile);
    return;
  }
#if ALIGNED_RUNS
  // Storing by rank is faster where a few digits have most of the keys. The choice is made once,
  // for keys and values together, because choosing twice would need the registers of both ways.
  if (long_run_count <= 1) {
    store_pairs(BY_RUN, tile, ranks);
    return;
  }
#endif
  store_pairs(BY_RANK, tile, ranks);
}

#endif
