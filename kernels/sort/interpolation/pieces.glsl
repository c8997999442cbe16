// A segment is cut into pieces of PIECE items, counted from its start. Each merge pass makes one run of WAYS.
//
// Every PIECE-th item of the input is a mark. A segment of several pieces has a mark in each but perhaps the last,
// so the marks find all such segments.
//
// Reads: what segments/segments.glsl reads
// Needs: PIECE, WAYS, HAS_MARKS, and the macros of segments/segments.glsl
#ifndef SORT_INTERPOLATION_PIECES_GLSL
#define SORT_INTERPOLATION_PIECES_GLSL

#include "segments/segments.glsl"

struct Segment {
  uint start, end;
};

Segment segment_at(uint number) { return Segment(segment_start(number), segment_start(number + 1)); }

uint merge_passes(Segment segment) {
  uint passes = 0, pieces = HAS_MARKS * ceil_div(segment.end - segment.start, PIECE);
  for (uint run = 1; run < pieces; run *= WAYS) ++passes;
  return passes;
}

#endif
