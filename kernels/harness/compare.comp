#version 460
// Sets args.mismatch unless each of args.capacity items of args.actual is as expected.
#include "lib/dispatch.glsl"
#include "lib/element.glsl"

bool is_expected(uint at) {
  Element actual = Elements(args.actual).at[at];
#if EXPECT_WORD
  return actual == args.word;
#elif !ELEMENT_FLOAT
  return actual == Elements(args.low).at[at];
#else
  Element low = to_ordered(Elements(args.low).at[at]);
  Element high = to_ordered(Elements(args.high).at[at]);
  bool from_low = !is_below(to_ordered(actual), low);
  bool up_to_high = !is_below(high, to_ordered(actual));
  // "Any NaN" is a range that wraps round from the top to the bottom.
  return is_below(high, low) ? from_low || up_to_high : from_low && up_to_high;
#endif
}

void main() {
  bool all_expected = true;
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    uint at = (tile_index() * ITEMS + item) * WORKGROUP + gl_LocalInvocationIndex;
    if (at < item_count() && !is_expected(at)) all_expected = false;
  }
  if (!all_expected) Words(args.mismatch).at[0] = 1;
}
