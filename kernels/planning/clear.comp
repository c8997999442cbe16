#version 460
// Zeroes a header and one state for each tile of the count, so that a small count costs little.
//
// Reads:  args.fixed_words and args.tile_words, the sizes of the header and of a state
// Writes: args.target
// Needs:  TILE
#include "lib/dispatch.glsl"

void main() {
  uint words = args.fixed_words + args.tile_words * ceil_div(item_count(), TILE);
  uint first = tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  for (uint at = first; at < words / 4; at += group_count() * WORKGROUP) {
    Quads(args.target).at[at] = uvec4(0);
  }
  if (first < words % 4) Words(args.target).at[words - 1 - first] = 0;
}
