#version 460
// Writes, for each thread, how many lanes really run in its subgroup.
#include "lib/dispatch.glsl"
#include "lib/subgroup.glsl"

void main() {
  // The count never exceeds 128. Naming SUBGROUP makes the code differ for each reported size:
  // lavapipe's disk cache would otherwise serve code compiled for another vector width.
  Words(args.lanes).at[gl_LocalInvocationIndex] = min(subgroup_sum(1u), 128 + SUBGROUP);
}
