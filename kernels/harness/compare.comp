#version 460
// Compares args.capacity items with what is expected of them.
//
// Reads:  args.actual; args.word with EXPECT_WORD, else args.low, and for floats args.high.
// Writes: args.tally, which app/backends/tally.hpp describes.
// Needs:  ITEMS, and the macros of lib/storage.glsl.
#include "lib/dispatch.glsl"
#include "lib/storage.glsl"

#define tally(counter) Words(args.tally).at[counter]
const uint WORKGROUPS = 0, MISMATCHES = 1, CHECKSUMS = 2;

bool is_expected(Element actual, uint at) {
#if EXPECT_WORD
  return actual == args.word;
#elif !ELEMENT_FLOAT
  return actual == LOAD_ITEM(args.low, at);
#else
  Element low = to_ordered(LOAD_ITEM(args.low, at));
  Element high = to_ordered(LOAD_ITEM(args.high, at));
  bool from_low = !is_below(to_ordered(actual), low);
  bool up_to_high = !is_below(high, to_ordered(actual));
  // "Any NaN" is a range that wraps round from the top to the bottom.
  return is_below(high, low) ? from_low || up_to_high : from_low && up_to_high;
#endif
}

#if ELEMENT_FLOAT
// A sum that is within its bounds may still differ from run to run, which a checksum shows.
shared uint workgroup_checksums[2];

uvec2 mixed(uvec2 words) {
  words *= uvec2(0x9E3779B1u, 0x85EBCA77u);
  return words ^ words >> 15;
}

uvec2 hash_of(Element item, uint at) {
  return mixed(mixed(mixed(uvec2(at)) ^ uvec2(item).x) + top_word(item));
}

void add_checksums(uvec2 checksums) {
  if (is_first_thread()) workgroup_checksums = uint[](0, 0);
  barrier();
  atomicAdd(workgroup_checksums[0], checksums.x);
  atomicAdd(workgroup_checksums[1], checksums.y);
  barrier();
  uint thread = gl_LocalInvocationIndex;
  if (thread < 2) atomicAdd(tally(CHECKSUMS + thread), workgroup_checksums[thread]);
}
#else
uvec2 hash_of(Element item, uint at) { return uvec2(0); }
void add_checksums(uvec2 checksums) {}
#endif

void main() {
  bool all_expected = true;
  uvec2 checksums = uvec2(0);
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    uint at = (tile_index() * ITEMS + item) * WORKGROUP + gl_LocalInvocationIndex;
    if (at < item_count()) {
      Element actual = LOAD_ITEM(args.actual, at);
      if (!is_expected(actual, at)) all_expected = false;
      checksums += hash_of(actual, at);
    }
  }
  add_checksums(checksums);
  if (!all_expected) atomicAdd(tally(MISMATCHES), 1);
  if (is_first_thread()) atomicAdd(tally(WORKGROUPS), 1);
}
