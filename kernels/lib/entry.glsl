// An Entry is a number of two or three words, with the last word the most significant. It has room for
// a key and a position.
//
// It touches no memory.
// Needs: the macros of element.glsl
#ifndef LIB_ENTRY_GLSL
#define LIB_ENTRY_GLSL

#include "lib/element.glsl"

#if ELEMENT_WORDS == 1
#define Entry uvec2
bool precedes(Entry left, Entry right) { return is_below(left, right); }
#else
#define Entry uvec3
bool precedes(Entry left, Entry right) {
  return mix(left.z < right.z, is_below(left.xy, right.xy), left.z == right.z);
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
