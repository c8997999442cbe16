#version 460
// The last step of a count-scan-scatter pass, where args.counts says what earlier tiles hold.
#include "sort/scatter.glsl"

void announce_count(uint tile, uint digit, uint count) {}

uint count_in_earlier_tiles(uint tile, uint digit, uint count) {
  return digit < RADIX ? Words(args.counts).at[digit * args.row_length + tile] : 0;
}

void main() {
  if (tile_index() < tile_count()) scatter_tile(tile_index(), EVERY_PASS);
}
