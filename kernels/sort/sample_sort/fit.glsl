// Fits a map to a sample, and tries it on the same sample.
//
// Reads:  the sample that its caller names
// Writes: a part's map
// Needs:  SAMPLES, BINS, MOST_SAMPLES_IN_BIN, and the macros of what it includes
#ifndef SORT_SAMPLE_SORT_FIT_GLSL
#define SORT_SAMPLE_SORT_FIT_GLSL

#include "sort/common/comparison.glsl"
#include "sort/sample_sort/map.glsl"
#include "sort/interpolation/stage.glsl"

const uint SAMPLES_EACH = (SAMPLES + WORKGROUP - 1) / WORKGROUP;
#define EACH_SAMPLE UNROLL for (uint turn = 0; turn < SAMPLES_EACH; ++turn)
bool is_sample(uint turn) { return turn * WORKGROUP + thread_index() < SAMPLES; }

// The cells' counters come first in the stage. Then each bin has two words, which count its four quarters.
const uint CELLS_EACH = (CELLS + WORKGROUP - 1) / WORKGROUP, BINS_EACH = (BINS + WORKGROUP - 1) / WORKGROUP;
#define samples_in_half_bin(half_bin) stage[CELLS_EACH * WORKGROUP + (half_bin)]

shared uint lowest_words[2], highest_words[2], has_full_bin;

Map find_range(Element keys[SAMPLES_EACH]) {
  Element least = keys[0], most = keys[0];
  EACH_SAMPLE {
    least = min(least, keys[turn]);
    most = max(most, keys[turn]);
  }
  [[unroll]] for (uint word = 0; word < ELEMENT_WORDS; ++word) {
    atomicMin(lowest_words[word], uvec2(least)[word]);
    atomicMax(highest_words[word], uvec2(most)[word]);
  }
  barrier();
  return map_between(Element(uvec2(lowest_words[0], lowest_words[1])), Element(uvec2(highest_words[0], highest_words[1])));
}

// Turns the cells' counts into their entries.
void share_out_bins(uint part, bool writes) {
  const uint ALL_SHARES = (BINS << 16 - LEVELS) - 1;
  scan_counters(CELLS_EACH);
  UNROLL for (uint i = 0; i < CELLS_EACH; ++i) {
    uint cell = thread_index() * CELLS_EACH + i, before = low_half(stage[cell]);
    uint start = before * ALL_SHARES / SAMPLES, end = (before + high_half(stage[cell])) * ALL_SHARES / SAMPLES;
    stage[cell] = halves(end - start, start);
    if (writes && cell < CELLS) map_entry(part, cell) = stage[cell];
  }
}

// A bin that is four times too full can pass for a fair one by chance. But it is mostly one common key or a
// narrow cluster that fills it so, and that shows much more surely in one of its quarters.
bool is_too_full(uvec2 halves_of_bin) {
  uvec4 quarters = uvec4(halves_of_bin & 0xFFFF, halves_of_bin >> 16);
  uint samples = quarters.x + quarters.y + quarters.z + quarters.w;
  return any(bvec2(samples > MOST_SAMPLES_IN_BIN, any(greaterThan(quarters, uvec4(MOST_SAMPLES_IN_BIN / 2)))));
}

bool fills_bins_evenly(uint positions[SAMPLES_EACH]) {
  uint quarters[SAMPLES_EACH];
  EACH_SAMPLE quarters[turn] = place_among_bins(positions[turn], stage[cell_of(positions[turn])]) >> 30 - LEVELS;
  EACH_SAMPLE atomicAdd(samples_in_half_bin(quarters[turn] / 2), uint(is_sample(turn)) << quarters[turn] % 2 * 16);
  barrier();
  UNROLL for (uint turn = 0; turn < BINS_EACH; ++turn) {
    uint first = 2 * (turn * WORKGROUP + thread_index());
    if (is_too_full(uvec2(samples_in_half_bin(first), samples_in_half_bin(first + 1)))) RAISE(has_full_bin);
  }
  barrier();
  return has_full_bin == 0;
}

// Returns whether the map suits the sample, and stores it if it `writes`.
bool fit_map(Address samples, uint part, bool writes) {
  Element keys[SAMPLES_EACH];
  EACH_SAMPLE keys[turn] = Elements(samples).at[min(turn * WORKGROUP + thread_index(), SAMPLES - 1)];
  clear_counters(CELLS_EACH + 2 * BINS_EACH);
  if (is_first_thread()) {
    lowest_words = uint[](~0u, ~0u);
    highest_words = uint[](0, 0);
    has_full_bin = 0;
  }
  barrier();
  EACH_SAMPLE keys[turn] = to_key(keys[turn]);
  Map map = find_range(keys);
  uint positions[SAMPLES_EACH];
  EACH_SAMPLE {
    positions[turn] = position_of(keys[turn], map);
    atomicAdd(stage[cell_of(positions[turn])], uint(is_sample(turn)));
  }
  barrier();
  share_out_bins(part, writes);
  barrier();
  map.suits = uint(fills_bins_evenly(positions));
  if (writes && is_first_thread()) map_of(part) = map;
  return map.suits != 0;
}

#endif
