// Writes the staged tile with its ranks striped over the workgroup's threads, which shares the work
// evenly whatever the keys are.
//
// Writes: the target that its caller names
// Needs:  ATOMIC_RANKS, SORT_VALUE_WORDS
#ifndef SORT_COMMON_SCATTER_STORE_BY_RANK_GLSL
#define SORT_COMMON_SCATTER_STORE_BY_RANK_GLSL

#include "sort/common/scatter/repair.glsl"
#include "sort/common/scatter/shared_memory.glsl"
#include "sort/common/scatter/tile.glsl"

// The loop takes four items at a time and is not unrolled further. Compilers would otherwise move
// every load to the front, and run out of registers.
const uint BATCHES = (ITEMS + 3) / 4;

// What storing the keys leaves for later steps.
struct RankStore {
  // The digit at each of this thread's ranks, four to a word, which the values need for their
  // offsets. It is a queue because a rolled loop cannot index registers.
  uint digit_queue[BATCHES];
  bool saw_disorder;  // with ATOMIC_RANKS
};

uint cycle_digits(inout uint queue[BATCHES], uint newest) {
  uint oldest = queue[0];
  UNROLL for (uint batch = 1; batch < BATCHES; ++batch) queue[batch - 1] = queue[batch];
  queue[BATCHES - 1] = newest;
  return oldest;
}

// Keys must be stored before their values, with the same `store`.
void store_by_rank(bool what, Tile tile, Address target, inout RankStore store) {
  if (what == KEYS) {
    // NVIDIA's driver 580 miscompiles the queue unless it starts zeroed.
    UNROLL for (uint batch = 0; batch < BATCHES; ++batch) store.digit_queue[batch] = 0;
    store.saw_disorder = false;
  }
  [[dont_unroll]] for (uint batch = 0; batch < BATCHES; ++batch) {
    uint first = 4 * batch * WORKGROUP + thread_index();
    uint digits = what == VALUES ? cycle_digits(store.digit_queue, 0) : 0;
    uvec2 items[4];
    uint offsets[4];
    UNROLL for (uint i = 0; i < 4; ++i) {
      uint rank = ITEMS % 4 == 0 ? first + i * WORKGROUP : min(first + i * WORKGROUP, TILE - 1);
      items[i] = staged(what, rank);
      uint digit = what == KEYS ? digit_of(Key(items[i]), tile.pass.index) : digits >> 8 * i & 0xFF;
      digits |= digit << 8 * i;
      offsets[i] = digit_offset(digit) + rank;
#if ATOMIC_RANKS
      if (what == KEYS) {
        Key previous = Key(staged(KEYS, max(rank, 1) - 1));
        if (is_out_of_order(tile.pass, previous, Key(items[i]))) store.saw_disorder = true;
      }
#endif
    }
    UNROLL for (uint i = 0; i < 4; ++i) {
      if (first + i * WORKGROUP < tile.valid) write_item(what, target, offsets[i], 0, items[i]);
    }
    if (what == KEYS && SORT_VALUE_WORDS != 0) cycle_digits(store.digit_queue, digits);
  }
}

#endif
