#version 460
// A manifest's timed `fill` or `copy`.
//
// Reads:  with COPIES, args.source; otherwise args.word
// Writes: args.words words of args.target, and LAST_BYTES bytes of the next if that is defined
// Needs:  COPIES; ALIGNED if both addresses are multiples of 16 bytes
#include "lib/dispatch.glsl"

#if COPIES
uvec4 quad_at(uint index) { return Quads(args.source).at[index]; }
uint word_at(uint index) { return Words(args.source).at[index]; }
#else
uvec4 quad_at(uint index) { return uvec4(args.word); }
uint word_at(uint index) { return args.word; }
#endif

void main() {
  uint first = tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  uint threads = group_count() * WORKGROUP;
  uint quads = ALIGNED * (args.words / 4);
  for (uint at = first; at < quads; at += threads) Quads(args.target).at[at] = quad_at(at);
  for (uint at = 4 * quads + first; at < args.words; at += threads) {
    Words(args.target).at[at] = word_at(at);
  }
#ifdef LAST_BYTES
  if (first != 0) return;
  const uint MASK = (1u << 8 * LAST_BYTES) - 1;
  atomicAnd(Words(args.target).at[args.words], ~MASK);
  atomicOr(Words(args.target).at[args.words], word_at(args.words) & MASK);
#endif
}
