// Writes the staged tile run by run, each store aligned in the target, so that no cache line is
// written in two parts. Part of scatter.glsl.

// Digits that are neighbours, or that share their low bits, often have runs of like length. So
// they are dealt out to the subgroups, starting with another subgroup in each round.
uint dealt_digit(uint turn) {
  uint round = lane_index();
  return turn * WORKGROUP + round * SUBGROUPS + (subgroup_index() + round) % SUBGROUPS;
}
uint dealt_runs[DIGITS_PER_THREAD];

// A longer run would hold up its subgroup, so the whole workgroup stores it. Those runs go one
// after another, which does not pay for a few lines however small the tile is.
const uint MOST_LONG_RUNS = 32, LONG_RUN = max(TILE / MOST_LONG_RUNS, 4 * SUBGROUP);
shared uvec2 long_runs[MOST_LONG_RUNS];  // the run and its digit
shared uint long_run_count;

uint without_padding(uint run) {
  uint first = first_slot_of_run(run);
  return pack_run(min(count_of_run(run), valid - min(first, valid)), first);
}

// While slot_to_place holds the runs.
void deal_runs() {
  if (is_first_thread()) long_run_count = 0;
  barrier();
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    uint digit = dealt_digit(turn);
    uint run = is_digit(digit) ? without_padding(slot_to_place[digit]) : 0;
    bool is_long = count_of_run(run) > LONG_RUN;
    if (is_long) long_runs[atomicAdd(long_run_count, 1)] = uvec2(run, digit);
    dealt_runs[turn] = is_long ? 0 : run;
  }
  barrier();
}

// One thread's share of a run: the item at `slot`, and others a fixed distance apart after it.
struct Share {
  uint slot, place;
  int skipped;  // how far before the run's start that first item lies, if it does
  int left;     // from it to the run's end
};

// Thread 0 takes the start of the line that the run begins in.
Share share_of(uint run, uint first_place, uint thread) {
  int index = int(thread - first_place % SUBGROUP);
  return Share(first_slot_of_run(run) + index, first_place + index, -index,
               int(count_of_run(run)) - index);
}

// Stores the first `items` items of a share, `step` apart, with no branch between them.
// A macro, because only a loop with constant bounds is unrolled.
#define STORE_SHARE(what, share, items, step)                                                    \
  [[unroll]] for (uint i = 0; i < items; ++i) {                                                  \
    bool is_in_run = all(bvec2(int(i * step) < share.left, i > 0 || share.skipped <= 0));        \
    if (is_in_run) write_item(what, share.place, i * step, staged(what, share.slot + i * step)); \
  }

// The lines that nearly every run of random keys ends within.
const uint USUAL_LINES = min((5 * TILE / (4 * RADIX) + 2 * SUBGROUP - 2) / SUBGROUP, 4);

void store_rest(bool what, Share share, uint done, uint step) {
  [[dont_unroll]] for (; int(done) < share.left; done += step) {
    write_item(what, share.place + done, 0, staged(what, share.slot + done));
  }
}

void store_dealt_runs(bool what, uint turn) {
  uint my_run = dealt_runs[turn];
  uint my_place = slot_to_place[dealt_digit(turn) % RADIX] + first_slot_of_run(my_run);
  const uint AT_ONCE = min(2, SUBGROUP);
  const uint OWNERS = min((RADIX + SUBGROUPS - 1) / SUBGROUPS, SUBGROUP);
  [[dont_unroll]] for (uint owner = 0; owner < OWNERS; owner += AT_ONCE) {
    [[unroll]] for (uint next = 0; next < AT_ONCE; ++next) {
      Share share = share_of(subgroup_shuffle(my_run, owner + next),
                             subgroup_shuffle(my_place, owner + next), lane_index());
      STORE_SHARE(what, share, USUAL_LINES, SUBGROUP)
    }
  }
  // Longer runs come after, since a loop inside the one above would keep that from unrolling.
  const uint USUAL_ITEMS = USUAL_LINES * SUBGROUP;
  LaneMask unfinished = subgroup_ballot(my_place % SUBGROUP + count_of_run(my_run) > USUAL_ITEMS);
  for (uint owner; (owner = first_lane(unfinished)) < SUBGROUP; unfinished &= ~lane_bit(owner)) {
    Share share =
        share_of(subgroup_shuffle(my_run, owner), subgroup_shuffle(my_place, owner), lane_index());
    store_rest(what, share, USUAL_ITEMS, SUBGROUP);
  }
}

void store_long_runs(bool what) {
  for (uint index = 0; index < long_run_count; ++index) {
    uvec2 run = long_runs[index];
    Share share = share_of(run.x, slot_to_place[run.y] + first_slot_of_run(run.x), thread_index());
    STORE_SHARE(what, share, 2, WORKGROUP)
    store_rest(what, share, 2 * WORKGROUP, WORKGROUP);
  }
}

void store_by_run(bool what) {
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) store_dealt_runs(what, turn);
  store_long_runs(what);
}
