#version 460
// A fixed chain of arithmetic, whose time shows the clock's speed.
#include "lib/dispatch.glsl"

void main() {
  uint state = gl_LocalInvocationIndex;
  for (uint step = 0; step < item_count(); ++step) state = state * state + step;
  Words(args.sink).at[gl_LocalInvocationIndex] = state;
}
