#version 450
#include "workgroup_scan.glsl"

layout(binding = 0) buffer Counts { uint counts[]; };
layout(push_constant) uniform Push { uint size; };

void main() {
  uint share = (size + WORKGROUP - 1) / WORKGROUP;
  uint first = gl_LocalInvocationIndex * share, end = min(first + share, size);
  uint sum = 0;
  for (uint at = first; at < end; ++at) sum += counts[at];
  sum = workgroup_exclusive_sum(sum);
  for (uint at = first; at < end; ++at) {
    uint count = counts[at];
    counts[at] = sum;
    sum += count;
  }
}
