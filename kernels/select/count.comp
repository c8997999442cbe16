#version 460
// The first step of count-scan-scatter: counts the chosen items of each tile.
//
// Reads:  args.source, and for compact args.below
// Writes: each tile's count to args.counts; for run-length, the end of its last run to args.ends
// Needs:  the macros of tile_select.glsl
#include "select/tile_select.glsl"

void main() {
  uint tile = tile_index();
  if (tile >= tile_count()) return;
  Value total = workgroup_reduce(load_and_choose(tile));
  if (!is_first_thread()) return;
  Words(args.counts).at[tile] = count_of(total);
#if RUN_LENGTH
  Words(args.ends).at[tile] = total.y;
#endif
}
