#version 460
// Each workgroup reduces its share of the tiles, and the last to finish reduces their partials.
// None waits for another, and the order of a float sum is the same in every run.
//
// Reads:  args.source, args.partials
// Writes: args.result, args.result_index, args.partials, and what lib/last_group.glsl writes
// Needs:  the macros of partials.glsl
#include "lib/last_group.glsl"
#include "reduce/partials.glsl"

void main() {
  uint groups = clamp(tile_count(), 1, group_count());
  if (tile_index() >= groups) return;

  Value total = workgroup_reduce(thread_total_of_tiles(tile_index(), groups));
  if (groups == 1) {
    store_result(total);
    return;
  }

  if (is_first_thread()) store_partial(args.partials, tile_index(), total);
  if (finishes_last(groups)) store_result(workgroup_reduce(thread_total_of_partials(args.partials, 0, groups)));
}
