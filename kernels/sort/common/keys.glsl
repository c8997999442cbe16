// Keys and their digits. A Key is an item mapped so that the wanted order is ascending and
// unsigned. A sort orders args.key_bits bits from args.low_bit up, one digit in each pass.
//
// Reads: args.low_bit, args.key_bits
// Needs: DIGIT_BITS, DESCENDING
#ifndef SORT_COMMON_KEYS_GLSL
#define SORT_COMMON_KEYS_GLSL

#include "lib/counting.glsl"
#include "lib/element.glsl"
#include "lib/tile.glsl"
#include "lib/workgroup.glsl"

#define Key Element
const uint RADIX = 1u << DIGIT_BITS;

// Work that is done once for each digit is shared out in turns: in each turn a thread takes the
// digit turn * WORKGROUP + thread_index(), which may lie past the last one.
const uint DIGITS_PER_THREAD = (RADIX + WORKGROUP - 1) / WORKGROUP;
bool is_digit(uint digit) { return RADIX % WORKGROUP == 0 || digit < RADIX; }

// Descending order flips the keys rather than the result, which keeps ties in input order. The mask
// is all ones if there is any bit to sort on, but the compiler cannot know that. With a constant
// mask, NVIDIA's driver 580 gives an argsort one more register for each item.
Key order_flip() { return Key(DESCENDING == 1 ? uint(-int(args.key_bits) >> 31) : 0u); }
Key to_key(Element element) { return to_ordered(element) ^ order_flip(); }
Element from_key(Key key) { return from_ordered(key ^ order_flip()); }
const Key LAST_KEY = Key(~0u);

// Pass 0 has the lowest digit. The last pass may have a narrower one.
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

#endif
