// Loads a tile of the local sort, and finds its segments: neighbouring keys with the same top bits.
//
// A head is a key whose top bits differ from those of the key before it. Segment s starts at the
// tile's s-th head, counting from 1, and segment 0 is whatever lies before the first head.
//
// Reads: the source of keys that its caller names
// Needs: ITEMS of at most 31, because a thread has one bit of a word for each item
#ifndef SORT_TOP_DIGITS_SEGMENTS_GLSL
#define SORT_TOP_DIGITS_SEGMENTS_GLSL

#include "sort/common/ping_pong.glsl"
#include "sort/common/tiles.glsl"
#include "sort/top_digits/shared_memory.glsl"

// How many items lie from one key or value of the source to the next.
const uint SOURCE_STRIDE = 1 + INTERLEAVED;

struct LocalTile {
  uint base;      // where in the array it starts
  uint stride;    // how far after that the next tile starts
  uint top_bits;  // how many top bits are already in order: 16 to 48
  PingPong keys;
  PingPong values;
};

// Returns a bit for each of this thread's items that is a head. `segments` gets the number of the
// subgroup's heads up to and including each item. Every index past the count is a head.
uint load_and_find_heads(LocalTile tile, uint remaining, out Key keys[ITEMS],
                         out uint segments[ITEMS], out uint subgroup_heads) {
  uint first = tile.base + striped_index(0);
  int left = int(min(remaining, TILE) - striped_index(0));
  Elements source = Elements(advance(tile.keys.source, first * SOURCE_STRIDE * ELEMENT_BYTES));
  Element previous[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    keys[item] = Element(0);
    previous[item] = Element(~0u);
    if (int(item * SUBGROUP) < left) {
      keys[item] = source.at[item * SUBGROUP * SOURCE_STRIDE];
      previous[item] = item != 0 ? source.at[(item * SUBGROUP - 1) * SOURCE_STRIDE]
                                 : Elements(tile.keys.source).at[(max(first, 1) - 1) * SOURCE_STRIDE];
    }
  }
  if (first == 0) previous[0] = ~keys[0];

  Key top_mask = ~key_bits_below(32 * ELEMENT_WORDS - tile.top_bits);
  LaneMask lanes_above = ~lanes_below(lane_index()) & ~lane_bit(lane_index());
  uint heads = 0;
  subgroup_heads = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    bool is_head = ((keys[item] ^ previous[item]) & top_mask) != Key(0);
    LaneMask head_lanes = subgroup_ballot(is_head);
    segments[item] = subgroup_heads + count_lanes(head_lanes & ~lanes_above);
    subgroup_heads += count_lanes(head_lanes);
    heads |= uint(is_head) << item;
    keys[item] = to_key(keys[item]);
  }
  return heads;
}

struct Heads {
  uint all;
  uint owned;  // those that lie before both the stride and the count
};

// Gives each item its key and its segment, and sets segment_start for each segment. One more start,
// TILE, marks the end of the last. Each thread must have cleared its items' words of shared memory,
// and the barrier of the scan here orders that.
Heads find_segments(LocalTile tile, out Key keys[ITEMS], out uint segments[ITEMS]) {
  uint remaining = item_count() - tile.base;
  uint subgroup_heads;
  uint heads = load_and_find_heads(tile, remaining, keys, segments, subgroup_heads);
  uint limit = min(tile.stride, remaining);
  uint owned_items = min(ceil_div(limit - min(striped_index(0), limit), SUBGROUP), ITEMS);
  uint owned_heads = subgroup_reduce(bitCount(heads & ((1u << owned_items) - 1)));
  // One scan serves both counts, in the two halves of a word.
  Scanned scanned = scan_subgroups(owned_heads << 16 | subgroup_heads);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    segments[item] += scanned.before & 0xFFFF;
    if ((heads & 1u << item) != 0) set_segment_start(segments[item], striped_index(item));
  }
  Heads found = Heads(scanned.total & 0xFFFF, scanned.total >> 16);
  if (is_first_thread()) set_segment_start(found.all + 1, TILE);
  barrier();
  return found;
}

#endif
