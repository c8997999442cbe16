// A sort works on Keys: items mapped so that the wanted order is ascending and unsigned. It sorts
// on args.key_bits of their bits from args.low_bit up, one digit in each pass, lowest first.
#include "lib/dispatch.glsl"
#include "lib/element.glsl"
#include "lib/counting.glsl"
#include "lib/subgroup.glsl"
#include "lib/workgroup.glsl"

#define Key Element
const uint RADIX = 1u << DIGIT_BITS;

// Each thread takes a digit in each of these turns, as long as there are any.
const uint DIGITS_PER_THREAD = (RADIX + WORKGROUP - 1) / WORKGROUP;
bool is_digit(uint digit) { return RADIX % WORKGROUP == 0 || digit < RADIX; }

// Holds 0, but the compiler cannot know. What is computed from it is computed where it is written,
// not early and kept in a register for each item, which would halve the workgroups running at once.
shared uint opaque_zero;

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

// A mask of the bits below `end`.
Key key_bits_below(uint end) {
  uvec2 bits = min(uvec2(end, max(end, 32) - 32), 32);
  return Key(mix((uvec2(1) << bits % 32) - 1, uvec2(~0u), equal(bits, uvec2(32))));
}

// args.tables: what the passes share, at these word offsets. sort_plan.cpp sizes it.
const uint TOP_PASSES = 0;       // a bit for each pass of the shortcut, or 0
const uint TOP_BITS = 1;         // how many bits those passes leave in order
const uint FINISH_STRIDE = 2;    // from one of finish.comp's windows to the next
const uint DEFERRED_PASSES = 3;  // MOVING_PASSES, should the shortcut be given up
const uint MOVING_PASSES = 4;    // beside a shortcut, a bit for each pass of the whole sort to run
const uint TICKETS = 32;         // one counter for each scatter that runs
const uint TABLE_HEADER = 64;
// Rows with a state for each digit. The first tiles look back into unused rows before them.
const uint STATES = TABLE_HEADER + 16 * RADIX;
#define table(index) Words(args.tables).at[index]
