// Ranks the keys of a tile within their segments, by a bucket sort in shared memory.
//
// A segment of n keys has n bins, numbered like the tile's indices that it covers. The bits below
// the top bits, read as a fraction, say which bin a key falls in, so evenly spread keys leave one
// or two in most bins. A key's local rank is its bin's first rank plus the smaller keys in that
// bin.
//
// It touches shared memory only.
// Needs: ITEMS, which should be odd
#ifndef SORT_TOP_DIGITS_BINS_GLSL
#define SORT_TOP_DIGITS_BINS_GLSL

#include "sort/common/tiles.glsl"
#include "sort/top_digits/shared_memory.glsl"

// Ranking within a bin takes quadratic time, so a fuller bin than this gives the route up.
const uint FULLEST_BIN = 64;
// The comparisons are unrolled up to this many. One random key in 1,700 is in a fuller bin.
const uint USUAL_BIN = 6;

Key without_top_bits(Key key, uint top_bits) {
#if ELEMENT_WORDS == 1
  return key << top_bits;
#else
  uvec2 words = mix(key, uvec2(0, key.x), bvec2(top_bits >= 32));
  uint shift = top_bits % 32;
  return uvec2(words.x << shift, words.y << shift | words.x >> 1 >> (31 - shift));
#endif
}

// Shifting out the top bits makes room for the key's index in the tile. Equal keys of a segment
// then compare in input order, which keeps the sort stable.
Key tie_broken(Key key, uint top_bits, uint item) {
  return without_top_bits(key, top_bits) + Key(uvec2(striped_index(item) + opaque_zero, 0));
}

// An arrival is a key's bin, and in the high half how many keys were counted in that bin before it.
void count_bins(Key keys[ITEMS], uint top_bits, uint segments[ITEMS], out uint arrivals[ITEMS]) {
  uint fullest = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint first = segment_start(segments[item]), bins = segment_start(segments[item] + 1) - first;
    uint bin, fraction;
    umulExtended(top_word(without_top_bits(keys[item], top_bits)), bins, bin, fraction);
    arrivals[item] = first + bin;
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    arrivals[item] |= atomicAdd(bin_word(arrivals[item]), ONE_KEY) & BIN_COUNT_BITS;
    fullest = max(fullest, arrivals[item]);
  }
  if (fullest >> 16 >= FULLEST_BIN) RAISE(has_crowded_bin);
}

// Puts each bin's first rank into the low half of its word. The bins are blocked over the threads,
// so an odd ITEMS avoids bank conflicts.
void scan_bins(uint first_owned) {
  uint first = thread_index() * ITEMS, sum = 0;
  UNROLL for (uint i = 0; i < ITEMS; ++i) sum += bin_count(bin_word(first + i));
  // Subgroups that lie wholly before the first owned key counted nothing, so ranks start after
  // them.
  uint rank = first_owned - first_owned % SUBGROUP_ITEMS + workgroup_scan(sum).before;
  UNROLL for (uint i = 0; i < ITEMS; ++i) {
    uint word = bin_word(first + i);
    bin_word(first + i) = word & BIN_COUNT_BITS | rank;
    rank += bin_count(word);
  }
}

// A placing packs three numbers into one register: the first rank of a key's bin, the bin's count,
// and the key's position within the bin.
uint first_of(uint placing) { return placing & 0xFFFF; }
uint count_of(uint placing) { return placing >> 16 & 0xFF; }
uint position_of(uint placing) { return placing >> 24; }

// For now, a key's position is the order in which it arrived.
void look_up_bins(uint arrivals[ITEMS], out uint placings[ITEMS]) {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    placings[item] = bin_word(arrivals[item] & 0xFFFF) | arrivals[item] >> 16 << 24;
  }
}

// Stages the keys bin by bin, and resets each position to 0. A key that is alone in its bin has
// nothing to compare with, so it is not staged and its bin's count is reset too.
void stage_by_bin(Key keys[ITEMS], uint top_bits, inout uint placings[ITEMS]) {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint placing = placings[item];
    bool shares_bin = count_of(placing) > 1;
    if (shares_bin) {
      stage(first_of(placing) + position_of(placing), tie_broken(keys[item], top_bits, item));
    }
    placings[item] &= mix(0xFFFFu, 0xFFFFFFu, shares_bin);
  }
}

// Moves a key one position up if its bin's key number `other` exists and is smaller.
void count_if_smaller(inout uint placing, uint other, uint first, uint count, Key mine) {
  Key theirs = LAST_KEY;
  if (other < count) theirs = Key(staged(KEYS, first + other));
  placing += uint(is_below(theirs, mine)) << 24;
}

void rank_within_bins(Key keys[ITEMS], uint top_bits, uint placings[ITEMS], out uint ranks[ITEMS]) {
  uint fullest = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint first = first_of(placings[item]), count = count_of(placings[item]);
    Key mine = tie_broken(keys[item], top_bits, item);
    UNROLL for (uint other = 0; other < USUAL_BIN; ++other) {
      count_if_smaller(placings[item], other, first, count, mine);
    }
    fullest = max(fullest, count);
  }
  [[dont_unroll]] for (uint other = USUAL_BIN; other < fullest; ++other) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      count_if_smaller(placings[item], other, first_of(placings[item]), count_of(placings[item]),
                       tie_broken(keys[item], top_bits, item));
    }
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    ranks[item] = first_of(placings[item]) + position_of(placings[item]);
  }
}

#endif
