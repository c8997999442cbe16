#version 460
// Counts one pass's digits in each tile. args.counts has a row of args.row_length for each digit.
#include "sort/digits.glsl"
#include "sort/route.glsl"

shared uint bins[RADIX];

void main() {
  uint tile = tile_index();
  if (tile >= tile_count()) return;
  for (uint digit = thread_index(); digit < RADIX; digit += WORKGROUP) bins[digit] = 0;
  barrier();

  Elements source = Elements(key_route(EVERY_PASS, args.pass).source);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint at = tile * TILE + item * WORKGROUP + thread_index();
    if (at < item_count()) atomicAdd(bins[digit_of(to_key(source.at[at]), args.pass)], 1);
  }
  barrier();

  for (uint digit = thread_index(); digit < RADIX; digit += WORKGROUP) {
    Words(args.counts).at[digit * args.row_length + tile] = bins[digit];
  }
}
