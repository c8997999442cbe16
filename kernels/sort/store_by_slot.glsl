// Writes the staged tile thread by thread along the slots, which shares the work evenly whatever
// the keys are. Part of scatter.glsl. The loop is unrolled only four times: compilers would else
// move every load to the front, and run out of registers.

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

void store_by_slot(bool what) {
  if (what == KEYS) UNROLL for (uint batch = 0; batch < BATCHES; ++batch) digit_queue[batch] = 0;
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
      if (first + i * WORKGROUP < valid) write_item(what, places[i], 0, items[i]);
    }
    if (what == KEYS && CARGO_WORDS != 0) cycle_digits(digits);
  }
}
