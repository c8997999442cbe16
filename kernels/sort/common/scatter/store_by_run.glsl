// Writes the staged tile one run at a time. Each store is aligned in the target, so no cache line
// of a run is written in two parts. A line here is SUBGROUP items.
//
// Writes: the target that its caller names
// Needs:  ALIGNED_RUNS, without which this file is empty, and MOST_LONG_RUNS
#ifndef SORT_COMMON_SCATTER_STORE_BY_RUN_GLSL
#define SORT_COMMON_SCATTER_STORE_BY_RUN_GLSL

#include "sort/common/scatter/shared_memory.glsl"

#if ALIGNED_RUNS

// Each run is dealt to one lane, whose subgroup stores it. Digits that are neighbours, or that
// share their low bits, often have runs of similar length. To balance the subgroups, the digits are
// dealt to them round-robin, and each round starts with a different subgroup.
uint dealt_digit(uint turn) {
  uint round = lane_index();
  return turn * WORKGROUP + round * SUBGROUPS + (subgroup_index() + round) % SUBGROUPS;
}

// This thread's runs. Only this file uses them. They are not a parameter because their loops stay
// rolled, so the optimiser would keep each copy of the array.
uint dealt_runs[DIGITS_PER_THREAD];

// A run longer than this would hold up its subgroup, so the whole workgroup stores it. Such runs
// are stored one after another, which is slower for runs of a few lines, however small the tile is.
const uint LONG_RUN = max(TILE / MOST_LONG_RUNS, 4 * SUBGROUP);
shared uvec2 long_runs[MOST_LONG_RUNS];  // the run and its digit
shared uint long_run_count;

uint without_padding(uint run, uint valid) {
  uint first = first_rank_of_run(run);
  return pack_run(min(count_of_run(run), valid - min(first, valid)), first);
}

// Call this before digit_offset replaces digit_run. The tile has `valid` keys.
void deal_runs(uint valid) {
  if (is_first_thread()) long_run_count = 0;
  barrier();
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    uint digit = dealt_digit(turn);
    uint run = is_digit(digit) ? without_padding(digit_run(digit), valid) : 0;
    bool is_long = count_of_run(run) > LONG_RUN;
    if (is_long) long_runs[atomicAdd(long_run_count, 1)] = uvec2(run, digit);
    dealt_runs[turn] = is_long ? 0 : run;
  }
  barrier();
}

// One thread's share of a run: a first item, and others that follow it at a fixed stride.
struct Share {
  uint rank, offset;  // of the first item
  int skipped;        // positive if that item lies before the run's start, and must not be stored
  int left;           // how many items there are from it to the run's end
};

// Thread 0 takes the start of the line in which the run begins.
Share share_of(uint run, uint run_offset, uint thread) {
  int index = int(thread - run_offset % SUBGROUP);
  return Share(first_rank_of_run(run) + index, run_offset + index, -index,
               int(count_of_run(run)) - index);
}

// Stores the first `items` items of a share, `step` apart, without a loop branch between them. It
// is a macro because only a loop with constant bounds is unrolled.
#define STORE_SHARE(what, target, share, items, step)                                        \
  [[unroll]] for (uint i = 0; i < items; ++i) {                                              \
    bool is_in_run = all(bvec2(int(i * step) < share.left, i > 0 || share.skipped <= 0));    \
    if (is_in_run) {                                                                         \
      write_item(what, target, share.offset, i * step, staged(what, share.rank + i * step)); \
    }                                                                                        \
  }

// Nearly every run of random keys ends within this many lines.
const uint USUAL_LINES = min((5 * TILE / (4 * RADIX) + 2 * SUBGROUP - 2) / SUBGROUP, 4);

void store_rest(bool what, Address target, Share share, uint done, uint step) {
  [[dont_unroll]] for (; int(done) < share.left; done += step) {
    write_item(what, target, share.offset + done, 0, staged(what, share.rank + done));
  }
}

void store_dealt_runs(bool what, Address target, uint turn) {
  uint my_run = dealt_runs[turn];
  uint my_offset = digit_offset(dealt_digit(turn) % RADIX) + first_rank_of_run(my_run);
  const uint AT_ONCE = min(2, SUBGROUP);
  const uint OWNERS = min((RADIX + SUBGROUPS - 1) / SUBGROUPS, SUBGROUP);
  [[dont_unroll]] for (uint owner = 0; owner < OWNERS; owner += AT_ONCE) {
    [[unroll]] for (uint next = 0; next < AT_ONCE; ++next) {
      Share share = share_of(subgroup_shuffle(my_run, owner + next),
                             subgroup_shuffle(my_offset, owner + next), lane_index());
      STORE_SHARE(what, target, share, USUAL_LINES, SUBGROUP)
    }
  }
  // The rest of any longer run is stored afterwards, because a loop inside the one above would keep
  // that one from being unrolled.
  const uint USUAL_ITEMS = USUAL_LINES * SUBGROUP;
#if HAS_RECONVERGENCE || CPU_DEVICE
  LaneMask unfinished = subgroup_ballot(my_offset % SUBGROUP + count_of_run(my_run) > USUAL_ITEMS);
#else
  // The lanes part in store_rest(). Here they are only sure to rejoin for the next shuffle if all
  // subgroups take the same turns, so each visits every run.
  LaneMask unfinished = ALL_LANES;
#endif
  for (uint owner; (owner = first_lane(unfinished)) < SUBGROUP; unfinished &= ~lane_bit(owner)) {
    Share share =
        share_of(subgroup_shuffle(my_run, owner), subgroup_shuffle(my_offset, owner), lane_index());
    store_rest(what, target, share, USUAL_ITEMS, SUBGROUP);
  }
}

void store_long_runs(bool what, Address target) {
  for (uint index = 0; index < long_run_count; ++index) {
    uvec2 run = long_runs[index];
    Share share = share_of(run.x, digit_offset(run.y) + first_rank_of_run(run.x), thread_index());
    STORE_SHARE(what, target, share, 2, WORKGROUP)
    store_rest(what, target, share, 2 * WORKGROUP, WORKGROUP);
  }
}

void store_by_run(bool what, Address target) {
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) store_dealt_runs(what, target, turn);
  store_long_runs(what, target);
}

#endif

#endif
