#version 460
// The one pass of a counting sort with values. It is a onesweep pass that moves only the values,
// because the sorted keys can be filled in from the global histogram.
//
// Reads:  args.pass, args.global_histogram, args.packed_keys, args.values_in; args.keys_in only if
//         the look-back has to recount a tile
// Writes: args.keys_out, args.values_out, args.offsets; the ticket and states in args.tables
// Needs:  the macros of onesweep/scatter.comp with FILLS_KEYS and either ALIGNED_RUNS or
//         STAGE_ITEMS set, LATE_STAGE, KEYS_IN_WORD and FILL_STARTS_WORDS
#include "sort/common/scatter/steps.glsl"
#if STAGE_ITEMS
#include "sort/common/scatter/whole_pairs.glsl"
#endif
#include "sort/counting/fill.glsl"
#include "sort/onesweep/chained_scan.glsl"

// The histogram kernel packed KEYS_IN_WORD keys into each word. So many neighbouring lanes load the same
// word, and each later shifts its own key down.
void load_packed_keys(Tile tile, out Key words[ITEMS]) {
  Words source = Words(advance(args.packed_keys, (tile.index * TILE + striped_index(0)) / KEYS_IN_WORD * 4));
  int left = int(tile.valid - striped_index(0));
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    words[item] = LAST_KEY;
    if (int(item * SUBGROUP) < left) words[item] = source.at[item * SUBGROUP / KEYS_IN_WORD];
  }
}

#if STAGE_ITEMS

void store_one_run(Tile tile, SortValue values[ITEMS]) {
  uint first = digit_offset(only_digit) + striped_index(0);
  SortValues target = SortValues(advance(value_buffers(tile.pass).target, first * 4 * SORT_VALUE_WORDS));
  int left = int(tile.valid - striped_index(0));
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (int(item * SUBGROUP) < left) target.at[item * SUBGROUP] = values[item];
  }
}

// The keys are staged beside their values, because a store by rank needs their digits.
void rank_and_store(Tile tile, Key keys[ITEMS], SortValue values[ITEMS]) {
  if (is_one_run()) {
    find_global_offsets(tile);
    store_one_run(tile, values);
    return;
  }
  uint ranks[RANK_WORDS];
  rank_keys(tile, keys, ranks);
  find_global_offsets(tile);
  store_in_rounds(tile, keys, values, ranks);
}

#else

// With LATE_STAGE the stage lies over the counters, which saves shared memory. The ranks then wait in
// the keys' registers until the look-back is done with the counters.
#if LATE_STAGE
#define PLACE(item, rank) keys[item] = rank
#else
#define PLACE(item, rank) stage(rank, values[item])
#endif

void rank_and_store(Tile tile, Key keys[ITEMS], SortValue values[ITEMS]) {
  if (is_one_run()) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) PLACE(item, striped_index(item));
  } else {
    // The opaque zero makes the compiler extract each digit again, not keep it from the counting.
    uint pass = tile.pass.index + opaque_zero;
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      PLACE(item, take_rank_in_order(digit_of(keys[item], pass)));
    }
  }
  find_global_offsets(tile);
#if LATE_STAGE
  UNROLL for (uint item = 0; item < ITEMS; ++item) stage(keys[item], values[item]);
  barrier();
#endif
  store_by_run(VALUES, value_buffers(tile.pass).target);
}

#endif

void scatter_values(Tile tile) {
  Key keys[ITEMS];
  load_packed_keys(tile, keys);
  SortValue values[ITEMS];
  PingPong buffers = value_buffers(tile.pass);
  LOAD_STRIPED(values, tile, SortValues, LOAD_WHOLE, buffers.source, 4 * SORT_VALUE_WORDS, SortValue(0))
  scan_global_counts();
  share_starts();
  barrier();
  fill_keys(tile.index);
  UNROLL for (uint item = 0; item < ITEMS; ++item) keys[item] >>= lane_index() % KEYS_IN_WORD * 32 / KEYS_IN_WORD;
  count_digits(tile, keys);
  rank_and_store(tile, keys, values);
}

void main() {
  switch_histogram_side();
  if (is_spare_group()) return;
  Pass pass = pass_in_mask(EVERY_PASS, args.pass);
  if (is_skipped(pass)) return;
  scatter_values(begin_tile(take_tile(pass), pass));
}
