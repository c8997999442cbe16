#version 460
// Copies the first k items of each segment's argsort. Each segment has args.team threads.
//
// Reads:  args.k, args.team, args.source, args.order, and what segments/segments.glsl reads
// Writes: args.result, args.result_index
// Needs:  the macros of lib/element.glsl and segments/segments.glsl
#include "lib/storage.glsl"
#include "segments/segments.glsl"

void main() {
  uint thread = tile_index() * WORKGROUP + gl_LocalInvocationIndex, segment = thread / args.team;
  if (segment >= segment_count()) return;
  uint start = segment_start(segment), taken = min(segment_start(segment + 1) - start, args.k);
  for (uint rank = thread % args.team; rank < taken; rank += args.team) {
    uint index = Words(args.order).at[start + rank];
    STORE_ITEM(args.result, segment * args.k + rank, LOAD_ITEM(args.source, start + index));
    Words(args.result_index).at[segment * args.k + rank] = index;
  }
}
