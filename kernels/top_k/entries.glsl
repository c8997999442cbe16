// An item as an Entry: its key above its index. The better of two items has the lower Entry.
//
// Writes: args.result and args.result_index
// Needs:  the macros of sort/common/comparison.glsl and lib/subgroup.glsl
#ifndef TOP_K_ENTRIES_GLSL
#define TOP_K_ENTRIES_GLSL

#include "lib/entry.glsl"
#include "lib/subgroup.glsl"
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

Entry entry_of_lane(Entry entry, uint lane) {
  UNROLL for (uint word = 0; word <= ELEMENT_WORDS; ++word) entry[word] = subgroup_shuffle(entry[word], lane);
  return entry;
}

// A macro, since only the kernels that use it have these arguments.
#define store_result(place, entry)                     \
  {                                                    \
    STORE_ITEM(args.result, place, element_of(entry)); \
    Words(args.result_index).at[place] = entry.x;      \
  }

#endif
