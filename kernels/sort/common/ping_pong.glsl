// Chooses the buffers that a pass reads and writes. The first pass that runs reads the input and
// the last writes the output. Between them the data alternates between the output and one more
// buffer, so skipping a pass never costs a copy.
//
// With INTERLEAVED, it alternates between two buffers in which each key is followed by its value. A
// run is then one range of memory rather than two, so half as many cache lines are written in part.
//
// Reads: the addresses args.keys_in, args.keys_out and args.keys_alternate, and with values
//        args.values_in, args.values_out and args.values_alternate. With INTERLEAVED, the two
//        alternates are those two buffers.
// Needs: SORT_VALUE_WORDS, INTERLEAVED, and the macros of indices.glsl
#ifndef SORT_COMMON_PING_PONG_GLSL
#define SORT_COMMON_PING_PONG_GLSL

#include "lib/dispatch.glsl"
#include "sort/common/indices.glsl"

struct PingPong {
  Address source;
  Address target;
};

// The last pass writes the output, and so does every second pass before it.
bool writes_output(Pass pass) { return passes_left(pass) % 2 == 1; }

PingPong ping_pong(Pass pass, Address input_buffer, Address output_buffer, Address alternate) {
  bool to_output = writes_output(pass);
  return PingPong(is_first_pass(pass) ? input_buffer : (to_output ? alternate : output_buffer),
                  to_output ? output_buffer : alternate);
}

bool reads_interleaved(Pass pass) { return INTERLEAVED == 1 && !is_first_pass(pass); }
bool writes_interleaved(Pass pass) { return INTERLEAVED == 1 && passes_left(pass) > 1; }

// How many items lie from one key of the source to the next.
uint source_stride(Pass pass) { return reads_interleaved(pass) ? 2 : 1; }

#if INTERLEAVED

PingPong key_buffers(Pass pass) {
  PingPong pairs = ping_pong(pass, args.keys_in, args.values_alternate, args.keys_alternate);
  return PingPong(pairs.source, writes_interleaved(pass) ? pairs.target : args.keys_out);
}

// The target is for the last pass. The others store each value with its key.
PingPong value_buffers(Pass pass) {
  return PingPong(reads_interleaved(pass) ? advance(key_buffers(pass).source, 4) : args.values_in,
                  args.values_out);
}

#else

#if SORT_VALUE_WORDS
PingPong value_buffers(Pass pass) {
  return ping_pong(pass, args.values_in, args.values_out, args.values_alternate);
}
#endif

PingPong key_buffers(Pass pass) {
#if PACKS_INDICES
  if (reads_packed(pass)) return value_buffers(pass);
#endif
  return ping_pong(pass, args.keys_in, args.keys_out, args.keys_alternate);
}

#endif

#endif
