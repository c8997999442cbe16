#version 460
// Draws a sample that is too large for each workgroup of candidates.comp to draw by itself. Each subgroup here finds the
// best sample of one thread there.
//
// Reads:  what samples.glsl reads
// Writes: args.samples
// Needs:  the macros of samples.glsl
#include "top_k/threshold/samples.glsl"

void main() {
  uint thread = tile_index() * SUBGROUPS + subgroup_index();
  Entry best = best_of_lanes(best_sample(thread, lane_index(), SUBGROUP), SUBGROUP);
  if (lane_index() == 0) store_entry(args.samples, thread, best);
}
