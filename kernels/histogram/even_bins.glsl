// Finds an item's bin among even bins over a range, exactly. Float arithmetic narrows the choice,
// nearly always to one bin, and a search of the bins' edges settles the rest.
//
// Reads: args.edges, which has the lowest item of each bin as an ordered key; the ordered keys of
//        the lowest and the highest item with a bin, each as two words; args.last_bin, the bin of
//        the latter; with ESTIMATES, the floats args.scale, args.bias and args.margin
// Needs: ESTIMATES, and the macros of lib/element.glsl
#ifndef HISTOGRAM_EVEN_BINS_GLSL
#define HISTOGRAM_EVEN_BINS_GLSL

#include "lib/element.glsl"

Element lowest_key() { return Element(uvec2(args.lowest_low, args.lowest_high)); }
Element highest_key() { return Element(uvec2(args.highest_low, args.highest_high)); }

bool has_bin(Element item) {
  Element key = to_ordered(item);
  return !any(bvec2(is_below(key, lowest_key()), is_below(highest_key(), key)));
}

#if ESTIMATES
float distance_from_lowest(Element item) {
#if ELEMENT_HALF
  return unpackHalf2x16(item).y - unpackHalf2x16(from_ordered(lowest_key())).y;
#elif ELEMENT_FLOAT && ELEMENT_WORDS == 1
  return uintBitsToFloat(item) - uintBitsToFloat(from_ordered(lowest_key()));
#elif ELEMENT_FLOAT
  return float(packDouble2x32(item) - packDouble2x32(from_ordered(lowest_key())));
#elif ELEMENT_WORDS == 1
  return float(to_ordered(item) - lowest_key());
#else
  uvec2 key = to_ordered(item), words = key - lowest_key();
  return float(words.y - uint(key.x < lowest_key().x)) * 4294967296.0 + float(words.x);
#endif
}

// The first and the last bin that the item may lie in. They mean nothing for an item with no bin.
uvec2 possible_bins(Element item) {
  float estimate =
      distance_from_lowest(item) * uintBitsToFloat(args.scale) + uintBitsToFloat(args.bias);
  float margin = uintBitsToFloat(args.margin);
  // The margin is less than 1, so a negative estimate is truncated to 0.
  return uvec2(ivec2(estimate - margin, estimate + margin));
}
#else
uvec2 possible_bins(Element item) { return uvec2(0, args.last_bin); }
#endif

uint bin_of(Element item) {
  uvec2 bins = min(possible_bins(item), args.last_bin);
  while (bins.x < bins.y) {
    uint middle = (bins.x + bins.y + 1) / 2;
    bool is_lower = is_below(to_ordered(item), Elements(args.edges).at[middle]);
    bins = is_lower ? uvec2(bins.x, middle - 1) : uvec2(middle, bins.y);
  }
  return bins.x;
}

#endif
