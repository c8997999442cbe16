#version 460
// Reduces each segment with a workgroup of its own. The last part of a long segment gathers the totals of the others.
//
// Reads:  what parts.glsl reads
// Writes: what segments/totals.glsl writes
// Needs:  the macros of parts.glsl but GATHER
#define GATHER 1
#define GATHER_BATCH 8
#include "segments/per_segment/parts.glsl"
#include "segments/totals.glsl"

void finish_with(Value total) {
  if (is_first_thread()) store_total(segment, whole.begin, total);
}

void work_on_whole() { finish_with(total_of(whole)); }

void work_on_part(uint mark, Range part) {
  Value total = total_of(part);
  start_look_back(mark, total);
  if (part.end == whole.end) finish_with(combine(finish_look_back(mark), total));
}
