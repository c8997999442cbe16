// The global histogram: for each pass, how many of all the keys have each digit.
//
// The buffer has two sides. A sort counts into one side and zeroes the other for the next sort,
// which saves a dispatch that would clear it.
//
// Reads:  args.global_histogram
// Writes: its word HISTOGRAM_NEXT_SIDE
// Needs:  PASSES, and HISTOGRAM_*, the word offsets that app/primitives/sort/layout.cpp sets
#ifndef SORT_COMMON_GLOBAL_HISTOGRAM_GLSL
#define SORT_COMMON_GLOBAL_HISTOGRAM_GLSL

#include "sort/common/keys.glsl"

const uint ALL_BINS = PASSES * RADIX;

#define histogram_word(index) Words(args.global_histogram).at[uint(index)]
#define histogram_bin(side, bin) histogram_word(HISTOGRAM_BINS + (side) * ALL_BINS + (bin))

// The other side is all zero. Adding both sides avoids waiting for a load that says which is which.
uint global_count(uint pass, uint digit) {
  return histogram_bin(0, pass * RADIX + digit) + histogram_bin(1, pass * RADIX + digit);
}

// The mask of the passes whose digit differs between keys. The others would move nothing, and are
// skipped. If all keys are equal the last pass still runs, to copy the input to the output.
uint passes_to_run(uint varying_passes) { return varying_passes != 0 ? varying_passes : 1u << (PASSES - 1); }
uint needed_passes() { return passes_to_run(histogram_word(HISTOGRAM_VARYING) | histogram_word(HISTOGRAM_VARYING + 1)); }

// Tells the next sort to count into the other side. histogram.comp cannot do this itself, because
// its other workgroups may still have to read that word.
void switch_histogram_side() {
  if (tile_index() == 0 && is_first_thread()) {
    histogram_word(HISTOGRAM_NEXT_SIDE) = 1 - histogram_word(HISTOGRAM_SIDE);
  }
}

#endif
