// Writes the sorted keys of a counting sort without moving any. Each key is its own digit, so the
// key at any offset of the output follows from where the digits start.
//
// Writes: args.keys_out
// Needs:  FILL_STARTS_WORDS
#ifndef SORT_COUNTING_FILL_GLSL
#define SORT_COUNTING_FILL_GLSL

#include "sort/common/digit_starts.glsl"
#include "sort/common/tiles.glsl"

// Where each digit starts in the output, followed by the count.
shared uint starts[FILL_STARTS_WORDS];

// Call this after scan_global_counts(). A barrier must come between this and fill_keys().
void share_starts() {
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    uint digit = turn * WORKGROUP + thread_index();
    if (is_digit(digit)) starts[digit] = my_digit_start(turn);
  }
  if (is_first_thread()) starts[RADIX] = item_count();
}

// Searches the digits from `low` to `high` for the one whose keys cover an offset.
uint digit_at(uint offset, uint low, uint high) {
  while (low < high) {
    uint middle = (low + high + 1) / 2;
    bool has_started = starts[middle] <= offset;
    low = mix(low, middle, has_started);
    high = mix(middle - 1, high, has_started);
  }
  return low;
}

// Writes one tile of the output, striped within each subgroup.
void fill_keys(uint tile) {
  uint first = tile * TILE + subgroup_index() * SUBGROUP_ITEMS;
  uint digit = digit_at(first, 0, RADIX - 1);
  uint offset = first + lane_index();
  // In a large sort, one digit usually covers the subgroup's whole part.
  if (starts[digit + 1] >= first + SUBGROUP_ITEMS) {
    Words target = Words(advance(args.keys_out, 4 * offset));
    UNROLL for (uint item = 0; item < ITEMS; ++item) target.at[item * SUBGROUP] = digit;
    return;
  }
  for (uint end = min(first + SUBGROUP_ITEMS, item_count()); offset < end; offset += SUBGROUP) {
    if (starts[digit + 1] <= offset) digit += 1;
    if (starts[digit + 1] <= offset) digit = digit_at(offset, digit + 1, RADIX - 1);
    Words(args.keys_out).at[offset] = digit;
  }
}

#endif
