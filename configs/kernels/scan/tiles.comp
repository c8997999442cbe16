#version 450
#include "workgroup_scan.glsl"

layout(binding = 0) buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
layout(binding = 2) buffer Totals { uint totals[]; };
layout(push_constant) uniform Push { uint n; };

void main() {
  uint first = gl_GlobalInvocationID.x * ITEMS;
  uint items[ITEMS], sum = 0;
  for (uint i = 0; i < ITEMS; ++i) {
    items[i] = first + i < n ? source[first + i] : 0;
    sum += items[i];
  }
  sum = workgroup_exclusive_sum(sum);
  for (uint i = 0; i < ITEMS; ++i) {
    if (first + i < n) target[first + i] = sum;
    sum += items[i];
  }
  if (gl_LocalInvocationIndex == WORKGROUP - 1) totals[gl_WorkGroupID.x] = sum;
}
