// The two sets of buffers between which the merge passes move a segment.
//
// Needs: args.keys_out, args.keys_alternate, args.values_out and args.values_alternate
#ifndef SORT_COMMON_MERGE_BUFFERS_GLSL
#define SORT_COMMON_MERGE_BUFFERS_GLSL

#include "lib/dispatch.glsl"

struct Buffers {
  Address keys;
  Address values;
};

// The last pass over a segment writes the outputs, and so does every second pass before it.
Buffers buffers_before(uint later_passes) {
  bool is_output = later_passes % 2 == 0;
  return Buffers(is_output ? args.keys_out : args.keys_alternate,
                 is_output ? args.values_out : args.values_alternate);
}

#endif
