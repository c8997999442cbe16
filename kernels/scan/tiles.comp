#version 460
// Scans each tile of args.source on its own into args.target, and writes its total to args.totals.
#include "scan/tile_scan.glsl"

void main() {
  uint tile = tile_index();
  if (tile >= tile_count()) return;
  load_values(args.source, tile);
  Scanned subgroups = scan_subgroups(scan_rows());
  store_values(args.target, tile, subgroups.before);
  if (is_first_thread()) Elements(args.totals).at[tile] = to_element(subgroups.total);
}
