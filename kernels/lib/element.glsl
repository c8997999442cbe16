// An Element is an item's bits. 64-bit items are two words, so they need no 64-bit arithmetic. Narrow
// items take a whole word, as storage.glsl describes.
//
// It touches no memory.
// Needs: ELEMENT_WORDS, ELEMENT_UNSIGNED, ELEMENT_FLOAT. ELEMENT_HALF is 1 for f16.
#ifndef LIB_ELEMENT_GLSL
#define LIB_ELEMENT_GLSL

#include "lib/dispatch.glsl"

const uint SIGN = 0x80000000u;

// This avoids && and ||. They become branches, which in unrolled loops take SwiftShader minutes to
// compile.
bool is_below(uvec2 left, uvec2 right) {
#if HAS_INT64
  return packUint2x32(left) < packUint2x32(right);
#else
  bvec2 below = lessThan(left, right);
  return mix(below.y, below.x, left.y == right.y);
#endif
}

#if ELEMENT_WORDS == 1
#define Element uint
#define Elements Words
uint top_word(Element element) { return element; }
bool is_below(Element left, Element right) { return left < right; }
const Element SIGN_BIT = SIGN;
#if ELEMENT_HALF
const Element INFINITY = 0x7C000000u;
#else
const Element INFINITY = 0x7F800000u;
#endif
#else
#define Element uvec2
#define Elements Pairs
uint top_word(Element element) { return element.y; }
const Element SIGN_BIT = uvec2(0, SIGN);
const Element INFINITY = uvec2(0, 0x7FF00000u);
#endif

const uint ELEMENT_BYTES = 4 * ELEMENT_WORDS;

// Maps items to unsigned integers in the same order, which for floats is IEEE 754 totalOrder.
// Float instructions would be free to flush denormals and to ignore NaN and the sign of zero.
Element to_ordered(Element element) {
#if ELEMENT_UNSIGNED
  return element;
#elif ELEMENT_FLOAT
  return element ^ (SIGN_BIT | uint(int(top_word(element)) >> 31));
#else
  return element ^ SIGN_BIT;
#endif
}

Element from_ordered(Element ordered) {
#if ELEMENT_FLOAT
  return ordered ^ (SIGN_BIT | ~uint(int(top_word(ordered)) >> 31));
#else
  return to_ordered(ordered);
#endif
}

#endif
