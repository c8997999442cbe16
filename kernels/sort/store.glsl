// Two ways to write the staged tile to its places. Part of scatter.glsl. Their loops are unrolled
// only four times: compilers would else move every load to the front, and run out of registers.

// The digit in each of this thread's slots, four to a word, for the cargo. It is a queue, because
// a rolled loop cannot index registers. NVIDIA's driver 580 gets it wrong unless it starts zeroed.
const uint BATCHES = (ITEMS + 3) / 4;
uint digit_queue[BATCHES];

uint cycle_digits(uint newest) {
  uint oldest = digit_queue[0];
  UNROLL for (uint batch = 1; batch < BATCHES; ++batch) digit_queue[batch - 1] = digit_queue[batch];
  digit_queue[BATCHES - 1] = newest;
  return oldest;
}

// Thread by thread along the slots, which shares the work evenly whatever the keys are.
void store_by_slot(bool what) {
  [[dont_unroll]] for (uint batch = 0; batch < BATCHES; ++batch) {
    uint first = 4 * batch * WORKGROUP + thread_index();
    uint digits = what == CARGO ? cycle_digits(0) : 0;
    uvec2 items[4];
    uint places[4];
    UNROLL for (uint i = 0; i < 4; ++i) {
      uint slot = ITEMS % 4 == 0 ? first + i * WORKGROUP : min(first + i * WORKGROUP, TILE - 1);
      items[i] = staged(what, slot);
      uint digit = what == KEYS ? digit_of(Key(items[i])) : digits >> 8 * i & 0xFF;
      digits |= digit << 8 * i;
      places[i] = slot_to_place[digit] + slot;
#if ATOMIC_RANKS
      check_order(Key(staged(KEYS, max(slot, 1) - 1)), Key(items[i]));
#endif
    }
    UNROLL for (uint i = 0; i < 4; ++i) {
      if (first + i * WORKGROUP < valid) write_item(what, places[i], items[i]);
    }
    if (what == KEYS && CARGO_WORDS != 0) cycle_digits(digits);
  }
}

// With ALIGNED_RUNS there is one thread for each digit, and a subgroup stores its threads' runs.
uint my_run;
shared bool has_long_run;

void note_run(uint run) {
  my_run = run;
  if (ALIGNED_RUNS == 1 && count_of_run(run) > 2 * TILE / RADIX) has_long_run = true;
}

// Run by run, each store aligned in the target, so that no cache line is written in two parts.
// With values that is 8% faster on the H100, but a long run would hold up its subgroup.
void store_by_run(bool what) {
  uint my_offset = slot_to_place[thread_index() % RADIX];
  [[dont_unroll]] for (uint owner = 0; owner < SUBGROUP; owner += 2) {
    int firsts[2], ends[2], slots[2];
    uint offsets[2];
    [[unroll]] for (uint i = 0; i < 2; ++i) {
      uint run = subgroup_shuffle(my_run, owner + i);
      offsets[i] = subgroup_shuffle(my_offset, owner + i);
      firsts[i] = int(first_slot_of_run(run));
      ends[i] = int(min(firsts[i] + count_of_run(run), valid));
      slots[i] = firsts[i] - int((firsts[i] + offsets[i]) % SUBGROUP) + int(lane_index());
    }
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      int slot = slots[i / 2] + int(i % 2) * SUBGROUP;
      bool in_run = all(bvec2(slot >= firsts[i / 2], slot < ends[i / 2]));
      if (in_run) write_item(what, slot + offsets[i / 2], staged(what, slot));
    }
    [[unroll]] for (uint i = 0; i < 2; ++i) {
      [[dont_unroll]] for (int slot = slots[i] + 2 * SUBGROUP; slot < ends[i]; slot += SUBGROUP) {
        write_item(what, slot + offsets[i], staged(what, slot));
      }
    }
  }
}

void store_staged(bool what) {
  if (what == KEYS) {
    UNROLL for (uint batch = 0; batch < BATCHES; ++batch) digit_queue[batch] = 0;
  }
#if ALIGNED_RUNS
  if (!has_long_run) {
    store_by_run(what);
    return;
  }
#endif
  store_by_slot(what);
}
