#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Sum { uint sum; };
layout(push_constant) uniform Push { uint n; };

void main() {
  uint at = gl_GlobalInvocationID.x;
  uint total = subgroupAdd(at < n ? source[at] : 0);
  if (at % SUBGROUP == 0) atomicAdd(sum, total);
}
