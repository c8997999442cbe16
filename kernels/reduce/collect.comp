#version 460
// Each workgroup publishes the total of its share, and the one that started last collects them all.
// That needs no fence, which makes it faster than single_pass.comp while there are few workgroups.
//
// A share is one tile. With STRIDED, the workgroups stride over the tiles instead. Each then
// publishes a total even if it has no items, so that every run writes all the states.
//
// Reads:  args.source, args.states
// Writes: args.result, args.result_index, args.states
// Needs:  STRIDED, the macros of partials.glsl, and those of lib/lookback.glsl but TICKET and GATHER
#include "reduce/partials.glsl"

uint share_count() { return STRIDED == 1 ? group_count() : tile_count(); }

// To the look-back, each share is a tile.
#define STATE_COUNT share_count()
#define TICKET 0
#define GATHER 1
#include "lib/lookback.glsl"
#include "lib/recompute.glsl"

Value recompute_one_tile(uint tile) { return subgroup_total_of(tile * TILE, min(tile * TILE + TILE, item_count())); }

#if STRIDED
Value thread_total_of_share(uint share) { return thread_total_of_tiles(share, share_count()); }

Value recompute_tile_total(uint share) {
  Value total = IDENTITY;
  for (uint tile = share; tile < tile_count(); tile += share_count()) {
    total = combine(total, recompute_one_tile(tile));
  }
  return total;
}
#else
// A small reduction is bound by latency, so it is spared the code of those loops.
Value thread_total_of_share(uint share) { return thread_total(share); }
Value recompute_tile_total(uint share) { return recompute_one_tile(share); }
#endif

void work_on_tile(uint share) {
  Value total = thread_total_of_share(share);
  finish_arriving();
  total = workgroup_reduce(total);
  if (is_first_thread()) publish(share, TOTAL, total);
  if (is_last_to_arrive(arrival)) store_result(gather_totals(share_count()));
}

void main() {
  if (STRIDED == 0 && item_count() == 0 && tile_index() == 0) store_result(IDENTITY);
  take_tiles();
}
