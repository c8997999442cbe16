#version 460
// Ranks all the items of a small input, and writes the best k.
//
// Reads:  args.k, args.source
// Writes: args.result, args.result_index
// Needs:  the macros of what it includes
#include "sort/rank/ranks.glsl"
#include "top_k/entries.glsl"

void main() {
  uint first = tile_index() * OWNED, rank;
  if (first >= item_count()) return;
  Element element;
  if (!rank_my_key(args.source, item_count(), first, OWNED, element, rank) || rank >= args.k) return;
  store_result(rank, entry_of(element, first + thread_index()));
}
