// An Entry is a number of two or three words, with the last word the most significant. It has room for
// a key and a position.
//
// Reads and writes: the arrays that its caller names, in which an Entry takes twice an Element's bytes
// Needs: the macros of element.glsl
#ifndef LIB_ENTRY_GLSL
#define LIB_ENTRY_GLSL

#include "lib/element.glsl"

#if ELEMENT_WORDS == 1
#define Entry uvec2
Entry load_entry(Address array, uint index) { return Pairs(array).at[index]; }
void store_entry(Address array, uint index, Entry entry) { Pairs(array).at[index] = entry; }
#else
#define Entry uvec3
bool is_below(Entry left, Entry right) {
  return mix(left.z < right.z, is_below(left.xy, right.xy), left.z == right.z);
}
Entry load_entry(Address array, uint index) { return Quads(array).at[index].xyz; }
void store_entry(Address array, uint index, Entry entry) { Quads(array).at[index] = uvec4(entry, 0); }
#endif

bool precedes(Entry left, Entry right) { return is_below(left, right); }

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
