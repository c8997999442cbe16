// The scan of one tile in registers, which starts again at each head. The tile is its window.
//
// Reads:  args.source
// Needs: INCLUSIVE, and the macros of lib/operator.glsl and window.glsl
#ifndef SEGMENTS_TILE_SCAN_GLSL
#define SEGMENTS_TILE_SCAN_GLSL

#include "lib/operator.glsl"
#include "lib/workgroup.glsl"
#include "segments/window.glsl"

// This thread's items of the tile, arranged as lib/tile.glsl describes.
Value values[ITEMS];

// The items load while the workgroup looks for its segments.
Window load_window(uint tile) {
  Element items[ITEMS];
  load_tile(args.source, tile, INITIAL, items);
  Window window = find_window(tile);
  mark_heads(window, window.begin);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    values[item] = to_value(items[item], window.begin + place_in_tile(item));
  }
  return window;
}

// How many of this thread's items have no head at or before them in the subgroup's part of the
// tile. Those are its first items, and only they take a prefix from outside the subgroup.
uint open_items;

// A subgroup's tail is the total of its items from its last head on, or of all if it has no head.
shared Value subgroup_tails[SUBGROUPS];
shared bool subgroup_has_head[SUBGROUPS];

// Bit i says whether item `first` + i, of one vector, is a head. Higher bits are 0.
uint heads_of_vector(uint first) {
  uint place = place_in_tile(first);
  return heads[place / 32] >> place % 32 & (1u << VECTOR) - 1;
}

// An inclusive scan of the lanes' tails, in which a lane takes in only the `reach` lanes below it.
Value scan_lanes(Value tail, uint reach) {
  UNROLL for (uint distance = 1; distance < SUBGROUP; distance *= 2) {
    tail = combine(or_identity(distance <= reach, value_below(tail, distance)), tail);
  }
  return tail;
}

// The kernel defines this. It is given each of the thread's results.
void keep_scanned(uint item, Value result);

// Scans this subgroup's part of the tile, and posts its tail. A barrier must come before and after.
void scan_subgroup_part() {
  Value earlier_rows = IDENTITY;
  bool has_head = false;
  open_items = 0;
  UNROLL for (uint first = 0; first < ITEMS; first += VECTOR) {
    uint my_heads = heads_of_vector(first);
    Value tail = values[first];
    UNROLL for (uint i = 1; i < VECTOR; ++i) {
      tail = combine(or_identity((my_heads >> i & 1) == 0, tail), values[first + i]);
    }
    LaneMask with_head = subgroup_ballot(my_heads != 0);
    int head_below = last_lane(with_head & lanes_below(lane_index()));
    int nearest_head = mix(head_below, int(lane_index()), my_heads != 0);
    tail = scan_lanes(tail, uint(int(lane_index()) - nearest_head));

    Value running = combine(or_identity(head_below < 0, earlier_rows), value_below(tail, 1));
    UNROLL for (uint i = 0; i < VECTOR; ++i) {
      running = or_identity((my_heads >> i & 1) == 0, running);
      Value next = combine(running, values[first + i]);
      keep_scanned(first + i, INCLUSIVE == 1 ? next : running);
      running = next;
    }
    bool is_open = all(bvec2(!has_head, head_below < 0));
    open_items += mix(0u, min(uint(findLSB(my_heads)), VECTOR), is_open);
    bool row_has_head = with_head != LaneMask(0);
    earlier_rows = combine(or_identity(!row_has_head, earlier_rows), value_of_lane(tail, SUBGROUP - 1));
    has_head = any(bvec2(has_head, row_has_head));
  }
  if (lane_index() == 0) {
    subgroup_tails[subgroup_index()] = earlier_rows;
    subgroup_has_head[subgroup_index()] = has_head;
  }
}

// Extends `prefix` by the parts of the subgroups before `end`.
Value after_subgroups(Value prefix, uint end) {
  for (uint other = 0; other < end; ++other) {
    prefix = combine(or_identity(!subgroup_has_head[other], prefix), subgroup_tails[other]);
  }
  return prefix;
}

#endif
