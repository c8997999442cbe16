// The values that compact carries with its items. They wait in registers, as the items do, because
// a compiler would not move a load ahead of the store before it.
//
// Reads:  args.values_in
// Writes: args.values_out
// Needs:  the macros of lib/tile.glsl and sort/common/sort_value.glsl
#ifndef SELECT_VALUES_GLSL
#define SELECT_VALUES_GLSL

#include "select/chosen.glsl"
#include "sort/common/sort_value.glsl"

SortValue values[ITEMS];

// Loads those of the chosen items alone, so a sparse selection leaves most of the memory unread.
void load_chosen_values(uint tile) {
  Address first = advance(args.values_in, (tile * TILE + place_in_tile(0)) * 4 * SORT_VALUE_WORDS);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    values[item] = SortValue(0);
    if (is_chosen(item)) values[item] = SortValues(first).at[item * SUBGROUP];
  }
}

// Loads them all, which need not wait for the items. The tile must not be empty.
void load_all_values(uint tile) {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint index = min(tile * TILE + place_in_tile(item), item_count() - 1);
    values[item] = SortValues(args.values_in).at[index];
  }
}

void store_value(uint place, uint item) { SortValues(args.values_out).at[place] = values[item]; }

#endif
