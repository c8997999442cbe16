#version 460
// Reads args.capacity quads of args.source, which leaves the caches clean and full of them.
#include "lib/dispatch.glsl"

void main() {
  uvec4 seen = uvec4(0);
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    uint at = (tile_index() * ITEMS + item) * WORKGROUP + gl_LocalInvocationIndex;
    if (at < item_count()) seen ^= Quads(args.source).at[at];
  }
  // The store keeps the loads alive; nothing reads the sink.
  if (seen == uvec4(1, 22, 333, 4444)) Words(args.sink).at[0] = 1;
}
