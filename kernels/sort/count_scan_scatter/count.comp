#version 460
// The first of a pass's three dispatches: counts the digits of each tile.
//
// Reads:  args.pass, the pass's source of keys
// Writes: args.counts, which has a row of args.row_length tiles for each digit
// Needs:  the macros of every sort
#include "sort/common/keys.glsl"
#include "sort/common/ping_pong.glsl"

shared uint bins[RADIX];

void main() {
  uint tile = tile_index();
  if (tile >= tile_count()) return;
  for (uint digit = thread_index(); digit < RADIX; digit += WORKGROUP) bins[digit] = 0;
  barrier();

  Items source = Items(key_buffers(Pass(args.pass, EVERY_PASS, 0)).source);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint at = tile * TILE + item * WORKGROUP + thread_index();
    if (at < item_count()) atomicAdd(bins[digit_of(to_key(ITEM_OF(source, at)), args.pass)], 1);
  }
  barrier();

  for (uint digit = thread_index(); digit < RADIX; digit += WORKGROUP) {
    Words(args.counts).at[digit * args.row_length + tile] = bins[digit];
  }
}
