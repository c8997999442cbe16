#version 460
// Writes each tile's total: its count to args.counts and, for runs, its end to args.ends.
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
