// The steps that every scatter takes. The files that scatter.glsl chooses from, and
// counting/scatter.comp, put them in order, with the ranking and the stores between them.
//
// Needs: ATOMIC_RANKS, ALIGNED_RUNS, and from the kernel the two functions below and global_count()
#ifndef SORT_COMMON_SCATTER_STEPS_GLSL
#define SORT_COMMON_SCATTER_STEPS_GLSL

#include "sort/common/digit_starts.glsl"
#include "sort/common/scatter/ranking.glsl"
#include "sort/common/scatter/store_by_run.glsl"
#include "sort/common/scatter/tile.glsl"

// The algorithm defines how a tile tells the later tiles its count of a digit, and how it learns
// the sum of the earlier tiles' counts. Whole subgroups call these, so `digit` may be RADIX or
// more.
void publish_count(Tile tile, uint digit, uint count);
uint count_in_earlier_tiles(Tile tile, uint digit, uint count);

// Also starts loading the global histogram.
Tile begin_tile(uint index, Pass pass) {
  PingPong keys = key_buffers(pass);
  uint valid = min(item_count() - index * TILE, TILE);
  if (is_first_thread()) {
    opaque_zero = 0;
    only_digit = NO_DIGIT;
#if ATOMIC_RANKS
    ranks_were_unstable = 0;
#endif
  }
  load_global_counts(pass.index);
  return Tile(index, valid, pass, keys);
}

// Maps the loaded items to Keys, counts their digits, publishes the counts and prepares the
// ranking. Ranking would give the counts too, but counting first means that later tiles wait less.
void count_digits(Tile tile, inout Key keys[ITEMS]) {
  clear_my_counters();
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    keys[item] = to_key(keys[item]);
#if ATOMIC_RANKS && SORT_VALUE_WORDS
    keys[item] = keys[item] & 0xFFFF0000u | striped_index(item);  // for repair.glsl
#endif
    atomicAdd(my_counter(digit_of(keys[item], tile.pass.index)), 1);
  }
  barrier();
  uint earlier = 0;
  for (uint first = 0; first < RADIX; first += WORKGROUP) {
    uint digit = first + thread_index();
    uint count = count_in_tile(digit);
    publish_count(tile, digit, count);
    if (FINDS_ONLY_DIGIT && count == TILE) only_digit = digit;
    uint run = assign_first_ranks(first, count, earlier);
    if (is_digit(digit)) digit_run(digit) = run;
  }
#if ALIGNED_RUNS
  deal_runs(tile.valid);
#endif
}

// This tile's run of a digit goes after all keys with lower digits, and after the earlier tiles'
// keys with the same digit.
void find_global_offsets(Tile tile) {
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    uint digit = turn * WORKGROUP + thread_index();
    uint run = is_digit(digit) ? digit_run(digit) : 0;
    uint offset = my_digit_start(turn) + count_in_earlier_tiles(tile, digit, count_of_run(run));
    if (is_digit(digit)) digit_offset(digit) = offset - first_rank_of_run(run);
  }
  barrier();
}

#endif
