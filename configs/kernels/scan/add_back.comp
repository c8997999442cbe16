#version 450
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) buffer Target { uint target[]; };
layout(binding = 1) readonly buffer Prefixes { uint prefixes[]; };
layout(push_constant) uniform Push { uint n; };

void main() {
  for (uint i = 0; i < ITEMS; ++i) {
    uint at = (gl_WorkGroupID.x * ITEMS + i) * WORKGROUP + gl_LocalInvocationIndex;
    if (at < n) target[at] += prefixes[gl_WorkGroupID.x];
  }
}
