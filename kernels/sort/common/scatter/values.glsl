// What the scatters that move values share: ranks that wait in registers, and the values' loads.
//
// Reads: the source of values that its caller names
// Needs: SORT_VALUE_WORDS, and what steps.glsl needs
#ifndef SORT_COMMON_SCATTER_VALUES_GLSL
#define SORT_COMMON_SCATTER_VALUES_GLSL

#include "sort/common/scatter/steps.glsl"

// The local ranks are kept until the values are staged, two in each register.
const uint RANK_WORDS = (ITEMS + 1) / 2;

// With the opaque zero as `zero`, the compiler cannot reuse a rank that it unpacked earlier.
uint unpack_rank(uint word, uint item, uint zero) {
  return (word ^ zero) >> item % 2 * 16 & 0xFFFF;
}

void rank_keys(Tile tile, Key keys[ITEMS], out uint ranks[RANK_WORDS]) {
  // The opaque zero makes the compiler extract each digit again, not keep it from the counting.
  uint zero = opaque_zero;
#if MISRANK
  // This tests the repair.
  UNROLL for (uint word = 0; word < RANK_WORDS; ++word) ranks[word] = 0;
  UNROLL for (uint item = ITEMS - 1; item < ITEMS; --item) {
    ranks[item / 2] |= take_rank(digit_of(keys[item], tile.pass.index)) << item % 2 * 16;
  }
  return;
#endif
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint rank = take_rank(digit_of(keys[item], tile.pass.index + zero));
    // The compiler would delay this packing and keep both ranks in registers. A shuffle from the
    // thread's own lane changes nothing, but forces the packing to happen here.
    if (item % 2 == 1) rank = subgroup_shuffle(ranks[item / 2] | rank << 16, lane_index() + zero);
    ranks[item / 2] = rank;
  }
}

void load_values(Tile tile, Address array, out SortValue values[ITEMS]) {
  if (makes_indices(tile.pass)) {
    uint first = tile.index * TILE + striped_index(0);
    UNROLL for (uint item = 0; item < ITEMS; ++item) values[item] = SortValue(first + item * SUBGROUP);
  } else {
    LOAD_STRIPED(values, tile, SortValues, LOAD_WHOLE, array, 4 * SORT_VALUE_WORDS, SortValue(0))
  }
}

#endif
