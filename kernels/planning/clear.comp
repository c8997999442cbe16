#version 460
// Zeroes a header and one state for each tile, so that the cost follows the count.
#include "lib/dispatch.glsl"

void main() {
  uint quads = args.fixed_quads + args.tile_quads * ceil_div(item_count(), args.tile);
  uint first = tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  for (uint at = first; at < quads; at += group_count() * WORKGROUP) {
    Quads(args.target).at[at] = uvec4(0);
  }
}
