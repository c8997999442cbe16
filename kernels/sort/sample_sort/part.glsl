// A part is a stretch of the output whose items are sorted by themselves. A sort in two passes has one.
//
// Reads: with several parts, args.parts
// Needs: PARTS
#ifndef SORT_SAMPLE_SORT_PART_GLSL
#define SORT_SAMPLE_SORT_PART_GLSL

#include "lib/dispatch.glsl"

struct Part {
  uint first_tile;  // in the buffer that holds its items
  uint size;
};

Part part_at(uint index) {
#if PARTS == 1
  return Part(0, item_count());
#else
  uvec2 part = Pairs(args.parts).at[index];
  return Part(part.x, part.y);
#endif
}

#endif
