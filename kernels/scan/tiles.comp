#version 460
// The first step of a hierarchical scan: scans each tile on its own.
//
// Reads:  args.source
// Writes: args.target, which may be args.source; each tile's total to args.totals
// Needs:  the macros of tile_scan.glsl
#include "scan/tile_scan.glsl"

void main() {
  uint tile = tile_index();
  if (tile >= tile_count()) return;
  load_values(args.source, tile);
  Scanned subgroups = scan_subgroups(scan_rows());
  store_values(args.target, tile, subgroups.before);
  if (is_first_thread()) Elements(args.totals).at[tile] = to_element(subgroups.total);
}
