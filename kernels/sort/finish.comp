#version 460
// Completes a sort whose keys are in order on their top digits, in one read and one write.
//
// A workgroup loads a window of keys, and owns the segments (keys with the same top digits) that
// start in its first `stride` places. A segment has a bin for each of its places, and a key's other
// bits say which it falls in, so most bins get one key or two. Each key then counts the smaller
// ones in its bin. If a segment outruns the window or a bin is crowded, the shortcut is given up,
// and the whole sort runs after all.
#include "sort/digits.glsl"
#include "sort/route.glsl"
#include "sort/schedule.glsl"

const uint WINDOW = TILE, STRETCH = SUBGROUP * ITEMS;
const uint FULLEST_BIN = 64;
// Of random keys, one in 1,700 is in a fuller bin.
const uint USUAL_BIN = 6;

// In turn: the segments and the bins' counts, the ranks by bin, the sorted keys, and their values.
const uint STAGE = 0;
shared uint pool[WINDOW * max(ELEMENT_WORDS, CARGO_WORDS) + 2];
shared bool is_given_up, has_crowded_bin;

Route keys_route, cargo_route;
uint base;      // where in the array the window starts
uint top_bits;  // from 16 to 48
uint first_owned, end_owned;
Key keys[ITEMS];
uint slots[ITEMS];  // each step says what it leaves in them

uint place_of(uint item) { return subgroup_index() * STRETCH + lane_index() + item * SUBGROUP; }

#include "sort/segments.glsl"
#include "sort/stage.glsl"

Key without_top_bits(Key key) {
#if ELEMENT_WORDS == 1
  return key << top_bits;
#else
  uvec2 words = mix(key, uvec2(0, key.x), bvec2(top_bits >= 32));
  uint shift = top_bits % 32;
  return uvec2(words.x << shift, words.y << shift | words.x >> 1 >> (31 - shift));
#endif
}

// Orders the keys of one segment, and equal ones by their place, which makes the sort stable.
Key rank_of(uint item) {
  return without_top_bits(keys[item]) + Key(uvec2(place_of(item) + opaque_zero, 0));
}

// Slots: the bin, and in the high half how many keys came to it earlier.
void drop_into_bins() {
  uint fullest = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint first = start_of(slots[item]), bins = start_of(slots[item] + 1) - first;
    uint bin, fraction;
    umulExtended(top_word(without_top_bits(keys[item])), bins, bin, fraction);
    slots[item] = first + bin;
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    slots[item] |= atomicAdd(pool[slots[item]], 1u << 16) & 0xFFFF0000u;
    fullest = max(fullest, slots[item]);
  }
  if (fullest >> 16 >= FULLEST_BIN) has_crowded_bin = true;
}

// Puts each bin's first slot below its count. An odd ITEMS avoids bank conflicts.
void scan_bins() {
  uint first = thread_index() * ITEMS, sum = 0;
  UNROLL for (uint i = 0; i < ITEMS; ++i) sum += pool[first + i] >> 16;
  // The subgroups before the first owned place have left their keys out.
  uint slot = first_owned - first_owned % STRETCH + workgroup_scan(sum).before;
  UNROLL for (uint i = 0; i < ITEMS; ++i) {
    uint bin = pool[first + i];
    pool[first + i] = bin & 0xFFFF0000u | slot;
    slot += bin >> 16;
  }
}

// Slots: the bin's first slot, its count from bit 16, and from bit 24 how many keys came earlier.
void look_up_bins() {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    slots[item] = pool[slots[item] & 0xFFFF] | slots[item] >> 16 << 24;
  }
}

uint first_of_bin(uint item) { return slots[item] & 0xFFFF; }
uint count_of_bin(uint item) { return slots[item] >> 16 & 0xFF; }

// A key that is alone in its bin has nothing to compare, and counts the bin as empty from here on.
// Slots: the same, with 0 from bit 24.
void stage_ranks() {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    bool has_company = count_of_bin(item) > 1;
    if (has_company) stage(first_of_bin(item) + (slots[item] >> 24), rank_of(item));
    slots[item] &= mix(0xFFFFu, 0xFFFFFFu, has_company);
  }
}

void count_if_smaller(uint item, uint other, uint first, uint count, Key rank) {
  Key theirs = LAST_KEY;
  if (other < count) theirs = Key(staged(KEYS, first + other));
  slots[item] += uint(is_below(theirs, rank)) << 24;
}

// Slots: the key's place in the sorted window.
void count_smaller_in_bins() {
  uint fullest = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint first = first_of_bin(item), count = count_of_bin(item);
    Key rank = rank_of(item);
    UNROLL for (uint other = 0; other < USUAL_BIN; ++other) {
      count_if_smaller(item, other, first, count, rank);
    }
    fullest = max(fullest, count);
  }
  [[dont_unroll]] for (uint other = USUAL_BIN; other < fullest; ++other) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      count_if_smaller(item, other, first_of_bin(item), count_of_bin(item), rank_of(item));
    }
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    slots[item] = first_of_bin(item) + (slots[item] >> 24);
  }
}

void store_staged(bool what) {
  uint first = place_of(0) + opaque_zero;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (first + item * SUBGROUP - first_owned < end_owned - first_owned) {
      write_item(what, base + first, item * SUBGROUP, staged(what, first + item * SUBGROUP));
    }
  }
}

void store_sorted(bool takes_part) {
  if (takes_part) UNROLL for (uint item = 0; item < ITEMS; ++item) stage(slots[item], keys[item]);
#if CARGO_WORDS
  Cargo cargo[ITEMS];
  Cargoes source = Cargoes(advance(cargo_route.source, (base + place_of(0)) * 4 * CARGO_WORDS));
  int left = takes_part ? int(end_owned - place_of(0)) : 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    cargo[item] = Cargo(0);
    if (int(item * SUBGROUP) < left) cargo[item] = source.at[item * SUBGROUP];
  }
#endif
  barrier();
  if (takes_part) store_staged(KEYS);
#if CARGO_WORDS
  barrier();
  if (takes_part) UNROLL for (uint item = 0; item < ITEMS; ++item) stage(slots[item], cargo[item]);
  barrier();
  if (takes_part) store_staged(CARGO);
#endif
}

// False if a segment is too long or a bin too full.
bool sort_window(uint stride) {
  Heads heads = find_segments(item_count() - base, stride);
  if (is_given_up) return true;
  if (heads.owned == heads.all) return false;
  first_owned = start_of(1);
  end_owned = start_of(heads.owned + 1);
  // A subgroup with any owned key sorts all its keys, which is cheaper than telling them apart.
  uint stretch = subgroup_index() * STRETCH;
  bool takes_part = stretch < end_owned && stretch + STRETCH > first_owned;

  if (takes_part) drop_into_bins();
  barrier();
  if (has_crowded_bin) return false;
  scan_bins();
  barrier();
  if (takes_part) look_up_bins();
  barrier();
  if (takes_part) stage_ranks();
  barrier();
  if (takes_part) count_smaller_in_bins();
  barrier();
  store_sorted(takes_part);
  return true;
}

void main() {
  uint top_passes = table(TOP_PASSES), stride = table(FINISH_STRIDE);
  top_bits = table(TOP_BITS);
  base = tile_index() * stride;
  if (top_passes == 0 || base >= item_count()) return;
  keys_route = key_route(top_passes | FINISH, PASSES);
#if CARGO_WORDS
  cargo_route = value_route(top_passes | FINISH, PASSES);
#endif
  if (is_first_thread()) {
    is_given_up = LOAD_RELAXED(table(MOVING_PASSES)) != 0;
    has_crowded_bin = false;
    opaque_zero = 0;
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) pool[place_of(item)] = 0;
  if (!sort_window(stride)) schedule_whole_sort(table(DEFERRED_PASSES));
}
