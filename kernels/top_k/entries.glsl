// An item as an Entry: its key above its index. The better of two items has the lower Entry.
//
// It touches no memory.
// Needs: the macros of sort/common/comparison.glsl
#ifndef TOP_K_ENTRIES_GLSL
#define TOP_K_ENTRIES_GLSL

#include "lib/entry.glsl"
#include "sort/common/comparison.glsl"

Entry entry_of(Element element, uint index) { return Entry(index, to_key(element)); }

Element element_of(Entry entry) {
#if ELEMENT_WORDS == 1
  return from_ordered(entry.y ^ ORDER_FLIP);
#else
  return from_ordered(entry.yz ^ ORDER_FLIP);
#endif
}

Entry better_of(Entry one, Entry other) { return precedes(other, one) ? other : one; }

#endif
