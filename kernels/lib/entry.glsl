// An Entry is a number of two or three words, with the last word the most significant. It has room for
// a key and a position.
//
// It touches no memory.
// Needs: the macros of element.glsl
#ifndef LIB_ENTRY_GLSL
#define LIB_ENTRY_GLSL

#include "lib/element.glsl"

bool precedes(uvec2 left, uvec2 right) {
#if HAS_INT64
  return packUint2x32(left) < packUint2x32(right);
#else
  bvec2 below = lessThan(left, right);
  return mix(below.y, below.x, left.y == right.y);
#endif
}

#if ELEMENT_WORDS == 1
#define Entry uvec2
#else
#define Entry uvec3
bool precedes(Entry left, Entry right) {
  return mix(left.z < right.z, precedes(left.xy, right.xy), left.z == right.z);
}
#endif

// It follows every real entry.
const Entry LAST_ENTRY = Entry(~0u);

// One step of a sorting network, on the array `mine`. The host writes out the steps of Batcher's odd-even merge sort as
// SORTING_NETWORK, since not every compiler would unroll its nested loops and so keep the
// entries in registers.
#define ORDER(low, high)                         \
  {                                              \
    Entry left = mine[low], right = mine[high];  \
    bool swaps = precedes(right, left);          \
    mine[low] = swaps ? right : left;            \
    mine[high] = swaps ? left : right;           \
  }

#endif
