#version 450
#include "chunk.glsl"

layout(binding = 2) readonly buffer Values { uint values[]; };
layout(binding = 3) writeonly buffer SortedKeys { uint sorted_keys[]; };
layout(binding = 4) writeonly buffer SortedValues { uint sorted_values[]; };

void main() {
  for (uint at = chunk_start(); at < chunk_end(); ++at) {
    uint digit = digit_of(keys[at]);
    uint place = my_count(digit)++;
    sorted_keys[place] = keys[at];
    sorted_values[place] = values[at];
  }
}
