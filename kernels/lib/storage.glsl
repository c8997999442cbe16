// Loads and stores items, which in memory may be narrower than an Element.
//
// An item of 8 or 16 bits is held in the top bits of its Element, above zeros. Its sign is then where
// a 32-bit item's is, so whatever orders or moves those serves it too. A sum needs the number itself.
// With WIDENS_VALUES an Element has the type in which the items are added: a load converts to that,
// and a store rounds or wraps to RESULT_BITS.
//
// Reads and writes: the arrays that its caller names, which may start at any item. LOAD_ITEM and
//        STORE_ITEM take an Address. ITEM_OF and SET_ITEM_OF take Items(address), which is cast only once.
// Needs: the macros of element.glsl. With ITEM_BITS, items have so many bits, and HAS_STORAGE8 and
//        HAS_STORAGE16 say what the device can access. WIDENS_VALUES needs ITEM_BITS, ITEM_UNSIGNED,
//        ITEM_HALF and RESULT_BITS.
#ifndef LIB_STORAGE_GLSL
#define LIB_STORAGE_GLSL

#include "lib/element.glsl"

#ifndef ITEM_BITS

const uint ITEM_BYTES = ELEMENT_BYTES, RESULT_BYTES = ELEMENT_BYTES, PAD_BITS = 0;
#define LOAD_ITEM(array, index) Elements(array).at[index]
#define STORE_ITEM(array, index, element) Elements(array).at[index] = element
#define Items Elements
#define ITEM_OF(items, index) items.at[index]
#define SET_ITEM_OF(items, index, element) items.at[index] = element

#else

#ifndef RESULT_BITS
#define RESULT_BITS ITEM_BITS
#endif
const uint ITEM_BYTES = ITEM_BITS / 8, RESULT_BYTES = RESULT_BITS / 8, PAD_BITS = 32 - ITEM_BITS;

// The Element for the `slot`-th item of a word.
Element widen(uint word, uint slot) {
  uint top = word >> slot * ITEM_BITS << PAD_BITS;
#if !WIDENS_VALUES
  return top;
#elif ELEMENT_FLOAT
  float number = ITEM_HALF == 1 ? unpackHalf2x16(word)[slot] : uintBitsToFloat(top);
#if ELEMENT_WORDS == 1
  return floatBitsToUint(number);
#else
  return unpackDouble2x32(double(number));
#endif
#elif ITEM_UNSIGNED
  return Element(uvec2(top >> PAD_BITS, 0));
#else
  return Element(ivec2(int(top) >> PAD_BITS, int(top) >> 31));
#endif
}

#if RESULT_BITS < 32
const uint RESULT_MASK = (1u << RESULT_BITS) - 1;

// The bits to store, at the bottom of a word.
uint narrow(Element element) {
#if !WIDENS_VALUES
  return element >> PAD_BITS;
#elif !ELEMENT_FLOAT
  return element & RESULT_MASK;
#elif ITEM_HALF
  return packHalf2x16(vec2(uintBitsToFloat(element), 0));
#else
  // A bf16 is rounded to nearest even, which must not carry a NaN over into the sign.
  return mix(element + 0x7FFF + (element >> 16 & 1), element | 0x400000, (element & ~SIGN) > INFINITY) >> 16;
#endif
}
#endif

#if HAS_STORAGE8 && ITEM_BITS == 8
#extension GL_EXT_shader_8bit_storage : require
layout(buffer_reference, std430, buffer_reference_align = 1) buffer Bytes { uint8_t at[]; };
#endif
#if HAS_STORAGE16 && (ITEM_BITS == 16 || RESULT_BITS == 16)
#extension GL_EXT_shader_16bit_storage : require
layout(buffer_reference, std430, buffer_reference_align = 2) buffer Shorts { uint16_t at[]; };
#endif

// Without those, an item is reached through its word. Other threads may be writing the rest of that,
// so every access is atomic.
#define word_around(address) Words(Address((address).x & ~3u, (address).y)).at[0]

Element load_narrow(Address array, uint index) {
#if ITEM_BITS == 32
  return widen(Words(array).at[index], 0);
#elif HAS_STORAGE8 && ITEM_BITS == 8
  return widen(uint(Bytes(array).at[index]), 0);
#elif HAS_STORAGE16 && ITEM_BITS == 16
  return widen(uint(Shorts(array).at[index]), 0);
#else
  Address item = advance(array, index * ITEM_BYTES);
  return widen(LOAD_RELAXED(word_around(item)) >> item.x % 4 * 8, 0);
#endif
}

void store_narrow(Address array, uint index, Element element) {
#if RESULT_BITS >= 32
  Elements(array).at[index] = element;
#elif HAS_STORAGE8 && RESULT_BITS == 8
  Bytes(array).at[index] = uint8_t(narrow(element));
#elif HAS_STORAGE16 && RESULT_BITS == 16
  Shorts(array).at[index] = uint16_t(narrow(element));
#else
  Address item = advance(array, index * RESULT_BYTES);
  atomicAnd(word_around(item), ~(RESULT_MASK << item.x % 4 * 8));
  atomicOr(word_around(item), narrow(element) << item.x % 4 * 8);
#endif
}

#define LOAD_ITEM load_narrow
#define STORE_ITEM store_narrow
#define Items Address
#define ITEM_OF load_narrow
#define SET_ITEM_OF store_narrow

#endif

#endif
