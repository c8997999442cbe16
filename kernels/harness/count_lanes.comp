#version 460
// Writes, for each thread, how many lanes really run in its subgroup.
#include "lib/dispatch.glsl"
#include "lib/subgroup.glsl"

void main() { Words(args.lanes).at[gl_LocalInvocationIndex] = subgroup_sum(1u); }
