#version 460
// A scan of each segment by itself.
//
// Reads:  args.source, and what carry.glsl and window.glsl read
// Writes: args.target
// Needs:  the macros of carry.glsl
#include "segments/carry.glsl"

void keep_scanned(uint item, Value result) { values[item] = result; }

#if LOOKS_BACK
Value thread_share_of_tail() {
  uint first_place = max(window.last_start, window.begin) - window.begin;
  Value total = IDENTITY;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    total = combine(total, or_identity(place_in_tile(item) >= first_place, values[item]));
  }
  return total;
}

// Later tiles wait for the tail, so it is published before the scan. Returns the carry.
Value scan_parts(uint tile) {
  Value tail = workgroup_reduce(thread_share_of_tail());
  if (is_first_thread()) publish(tile, TOTAL, tail);
  if (subgroup_index() == 0) {
    if (is_carry_short()) {
      finish_with_prefix(tile, tail, short_carry());
    } else {
      look_back(tile, tail);
    }
  }
  scan_subgroup_part();
  return finish_look_back(tile);
}
#else
Value scan_parts(uint tile) {
  barrier();
  scan_subgroup_part();
  barrier();
  return known_carry(tile);
}
#endif

// `carry` is the total of the carried segment's items before the tile.
void store_scanned(uint tile, Value carry) {
  Value prefix = after_subgroups(carry, subgroup_index());
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    values[item] = to_element(combine(or_identity(item < open_items, prefix), values[item]));
  }
  store_tile(args.target, tile, values);
}

void work_on_tile(uint tile) {
  start_tile(tile);
  store_scanned(tile, scan_parts(tile));
}

void main() { take_tiles(); }
