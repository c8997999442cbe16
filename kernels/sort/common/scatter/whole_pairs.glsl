// Scatters a tile of pairs, each key together with its value. The stage holds only STAGE_ITEMS of
// them, so they pass through it in rounds, from the lowest ranks up. Registers then limit the tile,
// and shared memory does not.
//
// Reads:  the pass's sources of keys and values
// Writes: their targets, or with FILLS_KEYS only that of the values
// Needs:  STAGE_ITEMS, which is a multiple of WORKGROUP, and what values.glsl needs
#ifndef SORT_COMMON_SCATTER_WHOLE_PAIRS_GLSL
#define SORT_COMMON_SCATTER_WHOLE_PAIRS_GLSL

#include "sort/common/scatter/values.glsl"

struct Pair {
  Key key;
  SortValue value;
};

void load_pairs(Tile tile, out Key keys[ITEMS], out SortValue values[ITEMS]) {
#if INTERLEAVED
  if (reads_interleaved(tile.pass)) {
    uvec2 pairs[ITEMS];
    LOAD_STRIPED(pairs, tile, Pairs, LOAD_WHOLE, tile.keys.source, 8, uvec2(from_key(LAST_KEY), 0))
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      keys[item] = pairs[item].x;
      values[item] = pairs[item].y;
    }
    return;
  }
#endif
  load_keys(tile, keys);
  load_values(tile, value_buffers(tile.pass).source, values);
}

// The stage has a plane for each word of a pair.
#define staged_word(place, word) tile_memory[(word) * STAGE_ITEMS + (place)]

void stage_pair(uint place, Pair pair) {
  [[unroll]] for (uint word = 0; word < ELEMENT_WORDS; ++word) {
    staged_word(place, word) = uvec2(pair.key)[word];
  }
  [[unroll]] for (uint word = 0; word < SORT_VALUE_WORDS; ++word) {
    staged_word(place, ELEMENT_WORDS + word) = uvec2(pair.value)[word];
  }
}

Pair staged_pair(uint place) {
  const uint LAST_WORD = ELEMENT_WORDS + SORT_VALUE_WORDS - 1;
  return Pair(Key(uvec2(staged_word(place, 0), staged_word(place, ELEMENT_WORDS - 1))),
              SortValue(uvec2(staged_word(place, ELEMENT_WORDS), staged_word(place, LAST_WORD))));
}

void write_pair(Tile tile, uint offset, Pair pair) {
#if INTERLEAVED
  if (writes_interleaved(tile.pass)) {
    Pairs(tile.keys.target).at[offset] = uvec2(from_key(pair.key), pair.value);
    return;
  }
#endif
#if !FILLS_KEYS
  if (writes_keys(tile.pass)) STORE_ITEM(tile.keys.target, offset, from_key(pair.key));
#endif
  SortValues(value_buffers(tile.pass).target).at[offset] = pair.value;
}

// Stores the stage, whose first pair has the local rank `first_rank`. The loop takes a few pairs at a
// time and is not unrolled further, because the pairs of later rounds still hold most registers.
void store_round(Tile tile, uint first_rank) {
  const uint BATCH = 2;
  uint count = min(tile.valid - first_rank, STAGE_ITEMS);
  [[dont_unroll]] for (uint first = thread_index(); first < count; first += BATCH * WORKGROUP) {
    Pair pairs[BATCH];
    uint offsets[BATCH];
    UNROLL for (uint i = 0; i < BATCH; ++i) {
      uint place = min(first + i * WORKGROUP, count - 1);
      pairs[i] = staged_pair(place);
      offsets[i] = digit_offset(digit_of(pairs[i].key, tile.pass.index)) + first_rank + place;
    }
    UNROLL for (uint i = 0; i < BATCH; ++i) {
      if (first + i * WORKGROUP < count) write_pair(tile, offsets[i], pairs[i]);
    }
  }
}

void store_in_rounds(Tile tile, Key keys[ITEMS], SortValue values[ITEMS], uint ranks[RANK_WORDS]) {
  [[dont_unroll]] for (uint first_rank = 0; first_rank < tile.valid; first_rank += STAGE_ITEMS) {
    if (first_rank != 0) barrier();
    uint zero = opaque_zero;
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      // The subtraction wraps for the ranks of earlier rounds, so one comparison checks both ends.
      uint place = unpack_rank(ranks[item / 2], item, zero) - first_rank;
      if (place < STAGE_ITEMS) stage_pair(place, Pair(keys[item], values[item]));
    }
    barrier();
    store_round(tile, first_rank);
  }
}

void scatter_tile(Tile tile) {
  Key keys[ITEMS];
  SortValue values[ITEMS];
  load_pairs(tile, keys, values);
  scan_global_counts();
  count_digits(tile, keys);
  uint ranks[RANK_WORDS];
  if (is_one_run()) {
    UNROLL for (uint word = 0; word < RANK_WORDS; ++word) {
      ranks[word] = striped_index(2 * word) | striped_index(2 * word + 1) << 16;
    }
  } else {
    rank_keys(tile, keys, ranks);
  }
  find_global_offsets(tile);
  store_in_rounds(tile, keys, values, ranks);
}

#endif
