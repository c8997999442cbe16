#version 460
// Scans each tile on its own. That is the first step of a hierarchical scan, and all of a row that is one tile.
// Where items are converted, that first step has TOTALS_ONLY, and the last is this kernel with HAS_PREFIXES.
//
// Reads:  args.source; with HAS_PREFIXES, the total before each tile in args.prefixes
// Writes: args.target, which may be args.source; without IS_ONLY_TILE or HAS_PREFIXES, each tile's total to
//         args.totals
// Needs:  the macros of tile_scan.glsl
#include "scan/tile_scan.glsl"

void main() {
  uint tile = tile_index();
  if (tile >= tile_count()) return;
  load_values(args.source, tile);
  Scanned subgroups = scan_subgroups(scan_rows());
#if HAS_PREFIXES
  store_values(args.target, tile, combine(to_value(Elements(args.prefixes).at[tile], 0), subgroups.before));
#elif !TOTALS_ONLY
  store_values(args.target, tile, subgroups.before);
#endif
#if !IS_ONLY_TILE && !HAS_PREFIXES
  if (is_first_thread()) Elements(args.totals).at[tile] = to_element(subgroups.total);
#endif
}
