#version 460
// The last step of a hierarchical scan: combines the total of the earlier tiles with each item.
//
// Reads:  args.prefixes, which has that total for each tile; args.target
// Writes: args.target
// Needs:  the macros of lib/operator.glsl and lib/tile.glsl
#define INCLUSIVE 0
#include "scan/tile_scan.glsl"

void main() {
  uint tile = tile_index();
  if (tile == 0 || tile >= tile_count()) return;
  load_values(args.target, tile);
  store_values(args.target, tile, to_value(Elements(args.prefixes).at[tile], 0));
}
