#version 460
// Cuts the caller's count to the capacity of one run of an exported header.
//
// Writes: the word at args.clamped
#include "lib/dispatch.glsl"

void main() {
  if (is_first_thread()) Words(args.clamped).at[0] = item_count();
}
