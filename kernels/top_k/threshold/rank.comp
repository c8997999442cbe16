#version 460
// Ranks the candidates, and writes the best k. They are in input order, so the stable ranks break ties rightly.
// With RANKS_ALL, every item of the input is one.
//
// Reads:  args.k, args.source; without RANKS_ALL, args.candidate_count, args.candidates and args.indices
// Writes: args.result, args.result_index; for the way out, args.candidates and args.indices
// Needs:  RANKS_ALL, MOST_CANDIDATES, and the macros of what it includes
#include "sort/rank/ranks.glsl"

// `index` is that of this thread's key in the input.
void store_best(Address keys, uint count, uint first_owned, uint index) {
  uint rank;
  Element element;
  if (!rank_my_key(keys, count, first_owned, OWNED, element, rank) || rank >= args.k) return;
  STORE_ITEM(args.result, rank, element);
  Words(args.result_index).at[rank] = index;
}

#if RANKS_ALL
void main() {
  uint first = tile_index() * OWNED;
  if (first < item_count()) store_best(args.source, item_count(), first, first + thread_index());
}
#else
#include "top_k/threshold/way_out.glsl"

void main() {
  uint count = Words(args.candidate_count).at[0], wanted = min(args.k, item_count());
  uint first = tile_index() * OWNED, end = min(first + 1, count);
  if (count < wanted || count > MOST_CANDIDATES) {
    if (tile_index() != 0) return;
    list_exactly(wanted);
    count = end = wanted;
  }
  for (; first < end; first += OWNED) {
    store_best(args.candidates, count, first, Words(args.indices).at[min(first + min(thread_index(), OWNED - 1), count - 1)]);
    barrier();
  }
}
#endif
