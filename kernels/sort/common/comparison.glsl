// The keys of the sorts that compare them. A key is an item mapped so that the wanted order is
// ascending and unsigned.
//
// Reads: with PARTIAL_KEYS, args.key_mask_low and args.key_mask_high, the bits that are compared
// Needs: DESCENDING, PARTIAL_KEYS, and the macros of lib/element.glsl
#ifndef SORT_COMMON_COMPARISON_GLSL
#define SORT_COMMON_COMPARISON_GLSL

#include "lib/storage.glsl"

const Element ORDER_FLIP = Element(DESCENDING == 1 ? ~0u : 0u);

Element to_key(Element element) {
#if PARTIAL_KEYS
  return (to_ordered(element) ^ ORDER_FLIP) & Element(uvec2(args.key_mask_low, args.key_mask_high));
#else
  return to_ordered(element) ^ ORDER_FLIP;
#endif
}

bool precedes(Element key, Element other, bool wins_ties) {
  return mix(is_below(key, other), !is_below(other, key), wins_ties);
}

#endif
