// The rule of a top-k, for select/tile_select.glsl: it chooses the items that reach a threshold, and keeps their
// indices too. Those past MOST_CANDIDATES are counted but not stored.
//
// Reads:  args.source; the Entry at args.threshold
// Writes: args.target, args.indices
// Needs:  MOST_CANDIDATES, and the macros of top_k/entries.glsl and lib/tile.glsl
#ifndef TOP_K_THRESHOLD_CANDIDATES_GLSL
#define TOP_K_THRESHOLD_CANDIDATES_GLSL

#include "lib/counting.glsl"
#include "lib/workgroup.glsl"
#include "select/chosen.glsl"
#include "top_k/entries.glsl"

uint count_of(Value value) { return value; }
Value value_of(uint count, uint end) { return count; }

Entry threshold() { return Entry(Quads(args.threshold).at[0]); }

void choose_items(uint tile) {
  Entry last = threshold();
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    choose_if(!precedes(last, entry_of(items[item], tile * TILE + place_in_tile(item))), item);
  }
}

bool is_chosen_at(uint index) { return !precedes(threshold(), entry_of(LOAD_ITEM(args.source, index), index)); }

void store_item(Value before, Element item, uint index) {
  if (before >= MOST_CANDIDATES) return;
  STORE_ITEM(args.target, before, item);
  Words(args.indices).at[before] = index;
}

#endif
