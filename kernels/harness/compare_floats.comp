#version 460
// Compares two floats as a shader with no float controls does. `words` holds their bits, and gets a
// third word: 1 if they are equal, and else 0.
#include "lib/dispatch.glsl"

void main() {
  if (gl_LocalInvocationIndex != 0) return;
  Words words = Words(args.words);
  words.at[2] = uint(uintBitsToFloat(words.at[0]) == uintBitsToFloat(words.at[1]));
}
