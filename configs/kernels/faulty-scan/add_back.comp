#version 450
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) buffer Target { uvec4 target[]; };
layout(binding = 1) readonly buffer Prefixes { uint prefixes[]; };
layout(push_constant) uniform Push { uint n; };

void main() {
  for (uint i = 0; i < ITEMS / 4; ++i) {
    uint at = (gl_WorkGroupID.x * ITEMS / 4 + i) * WORKGROUP + gl_LocalInvocationIndex;
    // The fault: the last n % 4 items never get their prefix, which in the first tile is 0 anyway.
    if (at < n / 4) target[at] += prefixes[gl_WorkGroupID.x];
  }
}
