#version 460
// A plain copy. Its speed is the ceiling for any kernel that reads and writes each item.
//
// Reads:  args.source
// Writes: args.target
// Needs:  the macros of lib/tile.glsl
#include "lib/tile.glsl"

void main() {
  if (tile_index() >= tile_count()) return;
  Element items[ITEMS];
  load_tile(args.source, tile_index(), Element(0), items);
  store_tile(args.target, tile_index(), items);
}
