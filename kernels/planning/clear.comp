#version 460
// Zeroes a header and one state for each tile, so that the cost follows the count.
#include "lib/dispatch.glsl"
#ifdef PLAN_GRIDS
#include "planning/grids.glsl"
#endif

void main() {
#ifdef PLAN_GRIDS
  // A dispatch of its own would add 3 µs on the H100.
  if (tile_index() == 0 && is_first_thread()) { PLAN_GRIDS }
#endif
  uint words = args.fixed_words + args.tile_words * ceil_div(item_count(), TILE);
  uint first = tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  for (uint at = first; at < words / 4; at += group_count() * WORKGROUP) {
    Quads(args.target).at[at] = uvec4(0);
  }
  if (first < words % 4) Words(args.target).at[words - 1 - first] = 0;
}
