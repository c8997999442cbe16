#version 460
// Reads args.capacity pieces of args.source, which leaves the caches clean and full of them.
//
// Needs: ITEMS; PIECE_BYTES, which is 16 or the size of a CPU's cache line.
#include "lib/dispatch.glsl"

#if PIECE_BYTES == 16
#define Loaded uvec4
Loaded load_piece(uint at) { return Quads(args.source).at[at]; }
#else
// A software driver pays for each word that it loads, and one word brings in its whole line.
#define Loaded uint
Loaded load_piece(uint at) { return Words(args.source).at[at * (PIECE_BYTES / 4)]; }
#endif

void main() {
  Loaded seen = Loaded(0);
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    uint at = (tile_index() * ITEMS + item) * WORKGROUP + gl_LocalInvocationIndex;
    if (at < item_count()) seen ^= load_piece(at);
  }
  // The store keeps the loads alive; nothing reads the sink.
  if (seen == Loaded(uvec4(1, 22, 333, 4444))) Words(args.sink).at[0] = 1;
}
