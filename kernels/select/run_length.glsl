// The rule of run-length, for tile_select.glsl: it chooses the last item of each run of equal
// items. A run's length is how far that item lies after the one chosen before.
//
// Reads:  args.source
// Writes: args.target, args.lengths
// Needs:  the macros of lib/tile.glsl
#ifndef SELECT_RUN_LENGTH_GLSL
#define SELECT_RUN_LENGTH_GLSL

#include "select/chosen.glsl"

// A Value describes a part of the input: how many runs end in it, and the index after the last of
// them, or 0 if there is none.
#define Value uvec2
#define VALUE_WORDS 2
#define IDENTITY uvec2(0)
#define COMMUTES 1
Value combine(Value left, Value right) { return Value(left.x + right.x, max(left.y, right.y)); }
#include "lib/workgroup.glsl"

uint count_of(Value value) { return value.x; }
Value value_of(uint count, uint end) { return Value(count, end); }

Element element_of_lane(Element element, uint lane) {
#if ELEMENT_WORDS == 1
  return subgroup_shuffle(element, lane);
#else
  return uvec2(subgroup_shuffle(element.x, lane), subgroup_shuffle(element.y, lane));
#endif
}

void choose_items(uint tile) {
  uint last_index = item_count() - 1;
  uint part_end = tile * TILE + (subgroup_index() + 1) * SUBGROUP * ITEMS;
  Element after_part = LOAD_ITEM(args.source, min(part_end, last_index));
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    // A lane's item is followed by the next lane's, and the last lane's by the next row.
    Element next_row = item + 1 < ITEMS ? items[(item + 1) % ITEMS] : after_part;
    Element next =
        element_of_lane(lane_index() == 0 ? next_row : items[item], (lane_index() + 1) % SUBGROUP);
    choose_if(items[item] != next, item);
  }
  if (tile == tile_count() - 1) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      choose_if(tile * TILE + place_in_tile(item) == last_index, item);
    }
  }
}

// Only the look-back's fall-back calls this, and never for the last tile, so there is a next item.
bool is_chosen_at(uint index) {
  return LOAD_ITEM(args.source, index) != LOAD_ITEM(args.source, index + 1);
}

void store_item(Value before, Element item, uint index) {
  STORE_ITEM(args.target, count_of(before), item);
  Words(args.lengths).at[count_of(before)] = index + 1 - before.y;
}

#endif
