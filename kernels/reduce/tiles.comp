#version 460
// One level of a hierarchical reduction: each tile becomes one partial.
//
// Reads:  args.source, which holds items at the first level and partials at the others
// Writes: args.partials, or at the last level args.result and args.result_index
// Needs:  FIRST_LEVEL, LAST_LEVEL, and the macros of partials.glsl
#include "reduce/partials.glsl"

void main() {
  uint tile = tile_index();
  // With no items, the first workgroup still writes the initial value.
  if (tile >= max(tile_count(), LAST_LEVEL)) return;
#if FIRST_LEVEL
  Value total = thread_total(tile);
#else
  Value total = thread_total_of_partials(args.source, tile * TILE,
                                         min(item_count(), (tile + 1) * TILE));
#endif
  total = workgroup_reduce(total);
#if LAST_LEVEL
  store_result(total);
#else
  if (is_first_thread()) store_partial(args.partials, tile, total);
#endif
}
