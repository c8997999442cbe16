#version 460
// The last of a pass's three dispatches. It scatters like onesweep, but reads the earlier tiles'
// counts from scan.comp's result, so no workgroup waits for another.
//
// Reads:  args.pass, args.counts, args.row_length, args.global_histogram, the pass's source buffers
// Writes: its target buffers; with WRITES_OFFSETS, args.offsets
// Needs:  the macros of every sort and of a scatter (see sort/README.md)
#include "sort/common/scatter/scatter.glsl"

uint global_count(uint pass, uint digit) { return Words(args.global_histogram).at[digit]; }

void publish_count(Tile tile, uint digit, uint count) {}

uint count_in_earlier_tiles(Tile tile, uint digit, uint count) {
  uint index = tile.index;
  return is_digit(digit) && index != 0 ? Words(args.counts).at[digit * args.row_length + index] : 0;
}

void main() {
  if (is_spare_group()) return;
  scatter_tile(begin_tile(tile_index(), Pass(args.pass, EVERY_PASS, 0)));
}
