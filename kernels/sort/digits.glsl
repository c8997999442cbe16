// A sort works on Keys: items mapped so that the wanted order is ascending and unsigned. It sorts
// on args.key_bits of their bits from args.low_bit up, one digit in each pass, lowest first.
#include "lib/dispatch.glsl"
#include "lib/element.glsl"
#include "lib/counting.glsl"
#include "lib/subgroup.glsl"
#include "lib/workgroup.glsl"

#define Key Element
const uint RADIX = 1u << DIGIT_BITS;

// Descending order flips the keys rather than the result, which keeps ties in input order.
const Key ORDER_FLIP = Key(DESCENDING == 1 ? ~0u : 0u);
Key to_key(Element element) { return to_ordered(element) ^ ORDER_FLIP; }
Element from_key(Key key) { return from_ordered(key ^ ORDER_FLIP); }
const Key LAST_KEY = Key(~0u);

// The last pass may have a narrower digit.
uint digit_of(Key key, uint pass) {
  uint shift = args.low_bit + pass * DIGIT_BITS;
  uint mask = (1u << min(args.key_bits - pass * DIGIT_BITS, DIGIT_BITS)) - 1;
#if ELEMENT_WORDS == 1
  return key >> shift & mask;
#elif HAS_INT64
  return uint(packUint2x32(key) >> shift) & mask;
#else
  uvec2 words = mix(key, uvec2(key.y, 0), bvec2(shift >= 32));
  return (words.x >> shift % 32 | words.y << 1 << (31 - shift % 32)) & mask;
#endif
}

// args.tables: what the passes share, at these word offsets. sort_plan.cpp sizes it.
const uint MOVING_PASSES = 0;  // a bit for each pass whose digit is not the same in every key
const uint TICKETS = 32;       // one counter for each pass
const uint BINS = 64;          // for each pass, RADIX counts, which become their exclusive sums
#define table(index) Words(args.tables).at[index]
