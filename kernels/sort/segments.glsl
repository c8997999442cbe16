// Loads a window of keys and finds its segments. Part of finish.comp.
//
// A "head" is a key whose top bits differ from those of the key before it. Segment s starts at the
// s-th head, and segment 0 is what lies before the first. The low halves of `pool` get the places
// where they start, followed by WINDOW.

// The high halves may be changing meanwhile.
uint start_of(uint segment) { return atomicLoad(pool[segment], gl_ScopeWorkgroup, 0, 0) & 0xFFFF; }

// Sets each slot to the subgroup's heads up to that item, and returns a bit for each item that is
// one. Every place past the count is a head.
uint load_and_find_heads(uint remaining, out uint subgroup_heads) {
  uint first = base + place_of(0);
  int left = int(min(remaining, WINDOW) - place_of(0));
  Elements source = Elements(advance(keys_route.source, first * ELEMENT_BYTES));
  Element previous[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    keys[item] = Element(0);
    previous[item] = Element(~0u);
    if (int(item * SUBGROUP) < left) {
      keys[item] = source.at[item * SUBGROUP];
      previous[item] = item != 0 ? source.at[item * SUBGROUP - 1]
                                 : Elements(keys_route.source).at[max(first, 1) - 1];
    }
  }
  if (first == 0) previous[0] = ~keys[0];

  Key top_mask = ~key_bits_below(32 * ELEMENT_WORDS - top_bits);
  LaneMask lanes_above = ~lanes_below(lane_index()) & ~lane_bit(lane_index());
  uint heads = 0;
  subgroup_heads = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    bool is_head = ((keys[item] ^ previous[item]) & top_mask) != Key(0);
    LaneMask head_lanes = subgroup_ballot(is_head);
    slots[item] = subgroup_heads + count_lanes(head_lanes & ~lanes_above);
    subgroup_heads += count_lanes(head_lanes);
    heads |= uint(is_head) << item;
    keys[item] = to_key(keys[item]);
  }
  return heads;
}

struct Heads {
  uint all;
  uint owned;  // those before the stride and the count
};

// Slots: the segment of each item. `pool` must have been zeroed, though no barrier is needed since.
Heads find_segments(uint remaining, uint stride) {
  uint subgroup_heads;
  uint heads = load_and_find_heads(remaining, subgroup_heads);
  uint limit = min(stride, remaining);
  uint owned_items = min(ceil_div(limit - min(place_of(0), limit), SUBGROUP), ITEMS);
  uint owned_heads = subgroup_reduce(bitCount(heads & ((1u << owned_items) - 1)));
  Scanned scanned = scan_subgroups(owned_heads << 16 | subgroup_heads);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    slots[item] += scanned.before & 0xFFFF;
    if ((heads & 1u << item) != 0) pool[slots[item]] = place_of(item);
  }
  Heads found = Heads(scanned.total & 0xFFFF, scanned.total >> 16);
  if (is_first_thread()) pool[found.all + 1] = WINDOW;
  barrier();
  return found;
}
