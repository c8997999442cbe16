// Writes a tile's chosen items after those of the tiles before it, in order. The rule that chooses
// them is compact.glsl or run_length.glsl.
//
// Reads:  args.source, and what the rule reads
// Writes: args.target, args.target_count, and what the rule writes
// Needs:  RUN_LENGTH, and the macros of lib/tile.glsl
#ifndef SELECT_TILE_SELECT_GLSL
#define SELECT_TILE_SELECT_GLSL

#include "select/chosen.glsl"

// A rule defines an operator that commutes, whose Value counts chosen items, and these functions:
//   count_of(Value), value_of(count, end)   `end` is the index after the last of the items
//   choose_items(tile)                      calls choose_if for each of this thread's items
//   is_chosen_at(index)                     the same for one item of args.source
//   stage(slot, item, index), staged_item(slot)   gather the chosen items in shared memory, so
//                                           that the stores are coalesced
//   store_extras(slot, offset, earlier)     writes any second output
#if RUN_LENGTH
#include "select/run_length.glsl"
#else
#include "select/compact.glsl"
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

// Stages this subgroup's chosen items, from `first_slot` on.
void stage_chosen(uint tile, uint first_slot) {
  UNROLL for (uint first = 0; first < ITEMS; first += VECTOR) {
    uint slot = first_slot;
    UNROLL for (uint i = 0; i < VECTOR; ++i) {
      LaneMask choosers = subgroup_ballot(is_chosen(first + i));
      slot += count_lanes(choosers & lanes_below(lane_index()));
      first_slot += count_lanes(choosers);
    }
    UNROLL for (uint i = 0; i < VECTOR; ++i) {
      uint item = first + i;
      if (is_chosen(item)) stage(slot, items[item], tile * TILE + place_in_tile(item));
      slot += uint(is_chosen(item));
    }
  }
}

// A barrier must come between staging and this. `earlier` is the total of the tiles before.
void store_staged(uint tile, Value earlier, Value total) {
  // Starting on a multiple of the subgroup size keeps each store within whole cache lines.
  uint skipped = count_of(earlier) % SUBGROUP;
  uint end = skipped + count_of(total);
  [[dont_unroll]] for (uint turn = thread_index(); turn < end; turn += 4 * WORKGROUP) {
    Element batch[4];
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      uint slot = turn + i * WORKGROUP - skipped;
      batch[i] = Element(0);
      if (slot < count_of(total)) batch[i] = staged_item(slot);
    }
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      uint slot = turn + i * WORKGROUP - skipped;
      if (slot < count_of(total)) {
        Elements(args.target).at[count_of(earlier) + slot] = batch[i];
        store_extras(slot, count_of(earlier) + slot, earlier);
      }
    }
  }
  if (is_first_thread() && tile == tile_count() - 1) {
    Words(args.target_count).at[0] = count_of(earlier) + count_of(total);
  }
}

// Whether this workgroup has no tile. With no items at all, the first still writes the count.
bool is_spare_group() {
  if (item_count() == 0 && tile_index() == 0 && is_first_thread()) {
    Words(args.target_count).at[0] = 0;
  }
  return tile_index() >= tile_count();
}

#endif
