#version 460
// Sorts a small input in one dispatch. Each workgroup finds the ranks of a few keys, which are their
// indices in the output.
//
// Reads:  args.keys_in, and what items.glsl reads
// Writes: what items.glsl writes
// Needs:  the macros of items.glsl and ranks.glsl
#include "sort/rank/items.glsl"
#include "sort/rank/ranks.glsl"

void main() {
  uint first_owned = tile_index() * OWNED, index = first_owned + thread_index();
  if (first_owned >= item_count()) return;
  SortValue value = SortValue(0);
  if (thread_index() < OWNED && index < item_count()) value = value_at(index, 0);
  Element element;
  uint rank;
  if (rank_my_key(args.keys_in, item_count(), first_owned, OWNED, element, rank)) store_item(rank, element, value);
}
