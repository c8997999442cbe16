#version 460
// Commits one harmless fault on purpose, to learn whether the validation layer reports that kind.
// The reads stay inside the padding that every allocation has under --sanitize.
//
// Reads:  one word, as binding 0 and at args.address; args.capacity is 1.
// Writes: that word.
// Needs:  at most one of PAST_BINDING, PAST_ADDRESS and RACE.
#include "lib/dispatch.glsl"

layout(binding = 0) buffer Bound { uint bound[]; };
shared uint words[WORKGROUP];

void main() {
  uint thread = gl_LocalInvocationIndex;
  words[thread] = thread;
#if !RACE
  barrier();
#endif
  uint word = words[thread ^ 1];
  if (!is_first_thread()) return;
#if PAST_BINDING
  word += bound[16 * item_count()];
#elif PAST_ADDRESS
  word += Words(args.address).at[16 * item_count()];
#endif
  bound[0] = word;
}
