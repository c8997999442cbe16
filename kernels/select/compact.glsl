// The rule of compact, for tile_select.glsl: it chooses the items that are below a threshold.
//
// Reads:  args.source; the threshold at args.below
// Writes: args.target
// Needs:  the macros of lib/tile.glsl
#ifndef SELECT_COMPACT_GLSL
#define SELECT_COMPACT_GLSL

#include "lib/counting.glsl"
#include "lib/workgroup.glsl"
#include "select/chosen.glsl"

uint count_of(Value value) { return value; }
Value value_of(uint count, uint end) { return count; }

Element ordered_threshold() { return to_ordered(LOAD_ITEM(args.below, 0)); }

void choose_items(uint tile) {
  Element threshold = ordered_threshold();
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    choose_if(is_below(to_ordered(items[item]), threshold), item);
  }
}

bool is_chosen_at(uint index) {
  return is_below(to_ordered(LOAD_ITEM(args.source, index)), ordered_threshold());
}

void store_item(Value before, Element item, uint index) { STORE_ITEM(args.target, before, item); }

#endif
