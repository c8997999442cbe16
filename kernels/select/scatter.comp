#version 460
// The last step of count-scan-scatter: writes the chosen items, once count.comp's totals are
// scanned.
//
// Reads:  args.source, args.counts, and args.ends, or args.below and any args.values_in
// Writes: args.target, args.target_count, and args.lengths or any args.values_out
// Needs:  the macros of tile_select.glsl
#include "select/tile_select.glsl"

void main() {
  count_empty_input();
  if (tile_index() >= tile_count()) return;
  uint tile = tile_index();
  Scanned subgroups = scan_subgroups(subgroup_reduce(load_and_choose(tile)));
#if CARRIES_VALUES
  load_chosen_values(tile);
#endif
#if RUN_LENGTH
  Value earlier = Value(Words(args.counts).at[tile], Words(args.ends).at[tile]);
#else
  Value earlier = Words(args.counts).at[tile];
#endif
  store_selection(tile, earlier, subgroups);
}
