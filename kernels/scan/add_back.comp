#version 460
// Combines each tile of args.target with the total of the tiles before it, from args.prefixes.
#define INCLUSIVE 0
#include "scan/tile_scan.glsl"

void main() {
  uint tile = tile_index();
  if (tile == 0 || tile >= tile_count()) return;
  load_values(args.target, tile);
  store_values(args.target, tile, to_value(Elements(args.prefixes).at[tile], 0));
}
