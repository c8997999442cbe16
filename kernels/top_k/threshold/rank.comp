#version 460
// Ranks the favourites, with the reserves if they are too few, and writes the best k. The workgroups share them evenly.
//
// Reads:  args.k, the lists; for the way out, args.source
// Writes: args.result, args.result_index, whose_turn; for the way out, the reserves
// Needs:  the macros of what it includes
#define RANKS_ENTRIES 1
#include "sort/rank/ranks.glsl"
#include "top_k/entries.glsl"
#include "top_k/threshold/lists.glsl"
#include "top_k/threshold/way_out.glsl"

// The pair of sizes that this run did not use is zeros. So whose_turn, which changes during this dispatch, need not be read.
uint size_of(uint list) { return list_size(0, list) + list_size(1, list); }

void main() {
  uint favourites = size_of(FAVOURITES), reserves = size_of(RESERVES), wanted = min(args.k, item_count());
  if (favourites >= wanted) reserves = 0;
  uint count = favourites + reserves, groups = group_count();
  if (count < wanted || max(favourites, reserves) > MOST_CANDIDATES) {
    if (tile_index() != 0) return;
    favourites = 0;
    list_exactly(candidates_from(0), wanted);
    count = wanted;
    groups = 1;
  }
  uint owned = min(ceil_div(count, groups), OWNED);
  for (uint first = tile_index() * owned; first < count; first += groups * owned) {
    Entry entry;
    uint rank;
    if (rank_my_key(candidates_from(favourites), count, first, owned, entry, rank) && rank < args.k) {
      store_result(rank, entry);
    }
    barrier();
  }
  if (tile_index() == 0 && is_first_thread()) atomicXor(whose_turn, 1);
}
