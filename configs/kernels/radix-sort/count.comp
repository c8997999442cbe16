#version 450
#include "chunk.glsl"

void main() {
  if (gl_GlobalInvocationID.x >= threads) return;
  for (uint digit = 0; digit < 16; ++digit) my_count(digit) = 0;
  for (uint at = chunk_start(); at < chunk_end(); ++at) ++my_count(digit_of(keys[at]));
}
