// Finds where each digit's keys start in a pass's target: the exclusive scan of the pass's global
// histogram. Every workgroup does this for itself while its keys load, which saves a dispatch.
//
// Writes: with WRITES_OFFSETS, the starts of args.buckets buckets and the count to args.offsets
// Needs:  WRITES_OFFSETS, and global_count() from the kernel
#ifndef SORT_COMMON_DIGIT_STARTS_GLSL
#define SORT_COMMON_DIGIT_STARTS_GLSL

#include "sort/common/keys.glsl"

// How many of all the keys have this digit in this pass.
uint global_count(uint pass, uint digit);

// The digit that this thread takes in each turn: its global count, and after the scan its start.
// Only this file writes it. It is not a parameter because its loops stay rolled, so the optimiser
// would keep each copy of the array.
uint digit_starts[DIGITS_PER_THREAD];

uint my_digit_start(uint turn) { return digit_starts[turn]; }

void load_global_counts(uint pass) {
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    uint digit = turn * WORKGROUP + thread_index();
    digit_starts[turn] = is_digit(digit) ? global_count(pass, digit) : 0;
  }
}

// A barrier must come between this and the next workgroup scan.
void scan_global_counts() {
  uint earlier = 0;
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    if (turn != 0) barrier();
    Scanned scanned = workgroup_scan(digit_starts[turn]);
    digit_starts[turn] = earlier + scanned.before;
    earlier += scanned.total;
#if WRITES_OFFSETS
    uint digit = turn * WORKGROUP + thread_index();
    if (tile_index() == 0 && digit < args.buckets) {
      Words(args.offsets).at[digit] = digit_starts[turn];
    }
#endif
  }
#if WRITES_OFFSETS
  if (tile_index() == 0 && is_first_thread()) Words(args.offsets).at[args.buckets] = earlier;
#endif
}

#endif
