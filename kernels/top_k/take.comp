#version 460
// Copies the first k items of each segment's argsort. Each thread fills one place of the outputs.
//
// Reads:  args.k, args.source, args.order, and what segments/segments.glsl reads
// Writes: args.result, args.result_index
// Needs:  the macros of lib/element.glsl and segments/segments.glsl
#include "lib/element.glsl"
#include "segments/segments.glsl"

void main() {
  if (args.k == 0) return;
  uint place = tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  uint segment = place / args.k, rank = place % args.k;
  if (segment >= segment_count()) return;
  uint start = segment_start(segment);
  if (rank >= segment_start(segment + 1) - start) return;
  uint index = Words(args.order).at[start + rank];
  Elements(args.result).at[place] = Elements(args.source).at[start + index];
  Words(args.result_index).at[place] = index;
}
