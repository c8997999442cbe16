// args.totals: how many keys have each digit, in each pass. It has two sides. A sort counts into
// one and zeroes the other for the next sort, which saves a dispatch. Needs digits.glsl.

const uint ALL_BINS = PASSES * RADIX;

const uint VARYING = 0;    // for each side, a bit for each pass whose digit differs between keys
const uint SIDE = 2;       // of this sort, which its histogram leaves for the kernels after it
const uint NEXT_SIDE = 3;  // which those leave for the next sort's histogram
#define totals_word(index) Words(args.totals).at[index]
#define total(side, bin) totals_word(32 + (side) * ALL_BINS + (bin))

// The other side is zero, so adding both saves waiting to learn which is which.
uint total_of(uint pass, uint digit) {
  return total(0, pass * RADIX + digit) + total(1, pass * RADIX + digit);
}

// If no pass would move a key, the last one still runs, as the copy to the output.
uint passes_that_move() {
  uint varying_passes = totals_word(VARYING) | totals_word(VARYING + 1);
  return varying_passes != 0 ? varying_passes : 1u << (PASSES - 1);
}

void turn_sides() {
  if (tile_index() == 0 && is_first_thread()) totals_word(NEXT_SIDE) = 1 - totals_word(SIDE);
}
