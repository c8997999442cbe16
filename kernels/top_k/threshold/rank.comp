#version 460
// Ranks the candidates, and writes the best k. They are in input order, so the stable ranks break ties rightly.
//
// Reads:  args.k, args.candidate_count, args.candidates, args.indices; for the way out, args.source
// Writes: args.result, args.result_index; for the way out, args.candidates and args.indices
// Needs:  MOST_CANDIDATES, and the macros of what it includes
#include "sort/rank/ranks.glsl"
#include "top_k/threshold/way_out.glsl"

void store_best(uint count, uint first_owned) {
  uint index = Words(args.indices).at[min(first_owned + min(thread_index(), OWNED - 1), count - 1)], rank;
  Element element;
  if (!rank_my_key(args.candidates, count, first_owned, OWNED, element, rank) || rank >= args.k) return;
  STORE_ITEM(args.result, rank, element);
  Words(args.result_index).at[rank] = index;
}

void main() {
  uint count = Words(args.candidate_count).at[0], wanted = min(args.k, item_count());
  uint first = tile_index() * OWNED, end = min(first + 1, count);
  if (count < wanted || count > MOST_CANDIDATES) {
    if (tile_index() != 0) return;
    list_exactly(wanted);
    count = end = wanted;
  }
  for (; first < end; first += OWNED) {
    store_best(count, first);
    barrier();
  }
}
