// Chooses the buffers that a pass reads and writes. The first pass that runs reads the input and
// the last writes the output. Between them the data alternates between the output and one more
// buffer, so skipping a pass never costs a copy.
//
// Reads: the addresses args.keys_in, args.keys_out and args.keys_alternate, and with values
//        args.values_in, args.values_out and args.values_alternate
// Needs: PASSES, SORT_VALUE_WORDS
#ifndef SORT_COMMON_PING_PONG_GLSL
#define SORT_COMMON_PING_PONG_GLSL

#include "lib/dispatch.glsl"

// A pass mask has bit p set if the pass on digit p runs.
const uint EVERY_PASS = ~0u >> (32 - PASSES);

struct Pass {
  uint index;             // which digit it sorts on
  uint mask;              // of all the passes that run, this one among them
  uint earlier_scatters;  // how many scatters of this sort ran before it; only the look-back asks
};

struct PingPong {
  Address source;
  Address target;
};

// The last pass writes the output, and so does every second pass before it.
bool writes_output(Pass pass) { return bitCount(pass.mask >> pass.index) % 2 == 1; }

PingPong ping_pong(Pass pass, Address input_buffer, Address output_buffer, Address alternate) {
  bool is_first = (pass.mask & ((1u << pass.index) - 1)) == 0;
  bool to_output = writes_output(pass);
  return PingPong(is_first ? input_buffer : (to_output ? alternate : output_buffer),
                  to_output ? output_buffer : alternate);
}

PingPong key_buffers(Pass pass) {
  return ping_pong(pass, args.keys_in, args.keys_out, args.keys_alternate);
}

#if SORT_VALUE_WORDS
PingPong value_buffers(Pass pass) {
  return ping_pong(pass, args.values_in, args.values_out, args.values_alternate);
}
#endif

#endif
