#version 460
// Scans each tile on its own. That is the first step of a hierarchical scan, and all of a row that is one tile.
//
// Reads:  args.source
// Writes: args.target, which may be args.source; without IS_ONLY_TILE, each tile's total to args.totals
// Needs:  the macros of tile_scan.glsl
#include "scan/tile_scan.glsl"

void main() {
  uint tile = tile_index();
  if (tile >= tile_count()) return;
  load_values(args.source, tile);
  Scanned subgroups = scan_subgroups(scan_rows());
  store_values(args.target, tile, subgroups.before);
#if !IS_ONLY_TILE
  if (is_first_thread()) Elements(args.totals).at[tile] = to_element(subgroups.total);
#endif
}
