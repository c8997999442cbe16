// Writes a tile's chosen items after those of the tiles before it, in order. The rule that chooses
// them is compact.glsl or run_length.glsl.
//
// Reads:  args.source, and what the rule reads
// Writes: args.target_count, and what the rule writes
// Needs:  RUN_LENGTH, and the macros of lib/tile.glsl and of the rule. With CARRIES_VALUES, the
//         kernel must load the values of values.glsl before it stores the selection.
#ifndef SELECT_TILE_SELECT_GLSL
#define SELECT_TILE_SELECT_GLSL

#include "select/chosen.glsl"

// A rule defines an operator that commutes, whose Value counts chosen items, and these functions:
//   count_of(Value), value_of(count, end)   `end` is the index after the last of the items
//   choose_items(tile)                      calls choose_if for each of this thread's items
//   is_chosen_at(index)                     the same for one item of args.source
//   store_item(before, item, index)         writes the outputs of the item at `index`, given the
//                                           total of the items before it
#if RUN_LENGTH
#include "select/run_length.glsl"
#else
#include "select/compact.glsl"
#endif
#if CARRIES_VALUES
#include "select/values.glsl"
#endif

// The rule may have chosen padding in the last tile.
void drop_padding(uint tile) {
  uint remaining = item_count() - tile * TILE;
  if (remaining < TILE) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      chosen[item / 32] &= ~(uint(place_in_tile(item) >= remaining) << item % 32);
    }
  }
}

// Loads a tile and chooses from it. Returns the total of this thread's items.
Value load_and_choose(uint tile) {
  load_tile(args.source, tile, Element(0), items);
  UNROLL for (uint word = 0; word < CHOSEN_WORDS; ++word) chosen[word] = 0;
  choose_items(tile);
  drop_padding(tile);
  uint count = 0, end = 0;
  UNROLL for (uint word = 0; word < CHOSEN_WORDS; ++word) {
    count += bitCount(chosen[word]);
    uint last = place_in_tile(32 * word + findMSB(chosen[word]));
    end = mix(end, tile * TILE + last + 1, chosen[word] != 0);
  }
  return value_of(count, end);
}

// The total of these lanes' items, in the row that starts at index `row_start`.
Value total_of_lanes(LaneMask lanes, uint row_start) {
  uint count = count_lanes(lanes);
  return value_of(count, mix(row_start + last_lane(lanes) + 1, 0, count == 0));
}

// Stores this subgroup's chosen items from its registers. `earlier` is the total of the items before
// the subgroup's.
void store_chosen(uint tile, Value earlier) {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint index = tile * TILE + place_in_tile(item);
    uint row_start = index - lane_index();
    LaneMask choosers = subgroup_ballot(is_chosen(item));
    Value before = combine(earlier, total_of_lanes(choosers & lanes_below(lane_index()), row_start));
    if (is_chosen(item)) store_item(before, items[item], index);
#if CARRIES_VALUES
    if (is_chosen(item)) store_value(count_of(before), item);
#endif
    earlier = combine(earlier, total_of_lanes(choosers, row_start));
  }
}

// `earlier` is the total of the tiles before, and `subgroups` the scan of this tile's subgroups.
void store_selection(uint tile, Value earlier, Scanned subgroups) {
  store_chosen(tile, combine(earlier, subgroups.before));
  if (is_first_thread() && tile == tile_count() - 1) {
    Words(args.target_count).at[0] = count_of(earlier) + count_of(subgroups.total);
  }
}

// With no items there is no last tile, so the first workgroup writes the count.
void count_empty_input() {
  if (item_count() == 0 && tile_index() == 0 && is_first_thread()) Words(args.target_count).at[0] = 0;
}

#endif
