#version 460
// Selects from args.source into args.target, once count.comp's totals have been scanned.
#include "select/tile_select.glsl"

void main() {
  if (is_spare_group()) return;
  uint tile = tile_index();
  Scanned subgroups = scan_subgroups(subgroup_reduce(load_and_choose(tile)));
  stage_chosen(tile, count_of(subgroups.before));
  barrier();
#if RUN_LENGTH
  Value earlier = Value(Words(args.counts).at[tile], Words(args.ends).at[tile]);
#else
  Value earlier = Words(args.counts).at[tile];
#endif
  store_staged(tile, earlier, subgroups.total);
}
