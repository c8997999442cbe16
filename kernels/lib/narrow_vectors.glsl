// The vectors of tile.glsl, for items that storage.glsl converts. A vector has whole words, so it
// needs no narrow access. It stays packed until element_in() is asked for an item.
//
// Reads and writes: the arrays that its caller names
// Needs: ITEM_BITS, and the other macros of tile.glsl
#ifndef LIB_NARROW_VECTORS_GLSL
#define LIB_NARROW_VECTORS_GLSL

#include "lib/storage.glsl"

#if !defined(MOST_VECTOR) && STORES_NO_TILES
#define MOST_VECTOR (128 / ITEM_BITS)
#elif !defined(MOST_VECTOR)
#define MOST_VECTOR (128 / RESULT_BITS)
#endif

// The highest power of two that divides both.
#define COMMON_FACTOR ((ITEMS | MOST_VECTOR) & -(ITEMS | MOST_VECTOR))
#if COMMON_FACTOR * ITEM_BITS < 32 || COMMON_FACTOR == 1
#define VECTOR 1
#else
#define VECTOR COMMON_FACTOR
#define Vector uvec4

Element element_in(Vector vector, uint index) {
  return widen(vector[index * ITEM_BITS / 32], index % (32 / ITEM_BITS));
}

#if WIDENS_VALUES
#define VECTOR_OF_ALL(zero) uvec4(0)
#else
#define VECTOR_OF_ALL(element) uvec4(narrow(element) * (~0u / RESULT_MASK))
#endif

#if VECTOR * ITEM_BITS == 128
#define LOAD_VECTOR(array, index) Quads(array).at[index]
#elif VECTOR * ITEM_BITS == 64
#define LOAD_VECTOR(array, index) uvec4(Pairs(array).at[index], 0, 0)
#else
#define LOAD_VECTOR(array, index) uvec4(Words(array).at[index])
#endif

// Puts an Element in its place in a vector of results, which starts as zeros.
void put_result(inout uvec4 words, uint index, Element element) {
#if RESULT_BITS < 32
  words[index * RESULT_BITS / 32] |= narrow(element) << index * RESULT_BITS % 32;
#else
  words[index * ELEMENT_WORDS] = uvec2(element).x;
  words[(index + 1) * ELEMENT_WORDS - 1] = top_word(element);
#endif
}

void store_results(Address array, uint index, uvec4 words) {
#if VECTOR * RESULT_BITS == 128
  Quads(array).at[index] = words;
#elif VECTOR * RESULT_BITS == 64
  Pairs(array).at[index] = words.xy;
#else
  Words(array).at[index] = words.x;
#endif
}

#define STORE_VECTOR(array, index, items, first)                                          \
  {                                                                                       \
    uvec4 words = uvec4(0);                                                               \
    [[unroll]] for (uint i = 0; i < VECTOR; ++i) put_result(words, i, items[first + i]);  \
    store_results(array, index, words);                                                   \
  }

#endif

#endif
