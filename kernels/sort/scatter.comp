#version 460
// The last step of a count-scan-scatter pass, where args.counts says what earlier tiles hold.
#include "sort/scatter.glsl"

uint total_of(uint pass, uint digit) { return Words(args.totals).at[digit]; }

void announce_count(uint tile, uint digit, uint count) {}

uint count_in_earlier_tiles(uint tile, uint digit, uint count) {
  return is_digit(digit) && tile != 0 ? Words(args.counts).at[digit * args.row_length + tile] : 0;
}

void main() {
  if (!is_spare_group()) scatter_tile(tile_index(), EVERY_PASS, args.pass);
}
