#version 460
// Sorts a small input in one dispatch. Each workgroup finds the ranks of a few keys, which are their
// indices in the output.
//
// Reads:  args.keys_in; with values other than indices, args.values_in
// Writes: args.keys_out, unless the values are indices; with values, args.values_out
// Needs:  SORT_VALUE_WORDS, INDEX_VALUES, and the macros of ranks.glsl
#include "sort/common/sort_value.glsl"
#include "sort/rank/ranks.glsl"

void main() {
  uint first_owned = tile_index() * OWNED, index = first_owned + thread_index();
  if (first_owned >= item_count()) return;
  SortValue value = SortValue(index);
#if SORT_VALUE_WORDS && !INDEX_VALUES
  if (thread_index() < OWNED && index < item_count()) value = SortValues(args.values_in).at[index];
#endif
  Element element;
  uint rank;
  if (!rank_my_key(args.keys_in, item_count(), first_owned, element, rank)) return;
#if !INDEX_VALUES
  Elements(args.keys_out).at[rank] = element;
#endif
#if SORT_VALUE_WORDS
  SortValues(args.values_out).at[rank] = value;
#endif
}
