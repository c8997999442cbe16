#version 460
// Copies args.source to args.target: the ceiling for any kernel that reads and writes each item.
#include "lib/dispatch.glsl"
#include "lib/element.glsl"
#include "lib/subgroup.glsl"
#include "lib/tile.glsl"

void main() {
  if (tile_index() >= tile_count()) return;
  Element items[ITEMS];
  load_tile(args.source, tile_index(), Element(0), items);
  store_tile(args.target, tile_index(), items);
}
