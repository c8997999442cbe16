// How the rank sort moves an item, once its rank is known.
//
// Reads:  with values other than indices, args.values_in
// Writes: args.keys_out, unless the values are indices; with values, args.values_out
// Needs:  SORT_VALUE_WORDS, INDEX_VALUES, and the macros of lib/element.glsl
#ifndef SORT_RANK_ITEMS_GLSL
#define SORT_RANK_ITEMS_GLSL

#include "lib/storage.glsl"
#include "sort/common/sort_value.glsl"

// Of the item at `index`, in a segment that begins at `start`.
SortValue value_at(uint index, uint start) {
#if SORT_VALUE_WORDS && !INDEX_VALUES
  return SortValues(args.values_in).at[index];
#else
  return SortValue(index - start);
#endif
}

void store_item(uint index, Element element, SortValue value) {
#if !INDEX_VALUES
  STORE_ITEM(args.keys_out, index, element);
#endif
#if SORT_VALUE_WORDS
  SortValues(args.values_out).at[index] = value;
#endif
}

#endif
