#version 460
// Each workgroup publishes its tile's total, and the one that started last collects them all. That
// needs no fence, which makes it faster than single_pass.comp while there are few tiles.
//
// Reads:  args.source, args.states
// Writes: args.result, args.result_index, args.states
// Needs:  the macros of partials.glsl, and those of lib/lookback.glsl but TICKET and GATHER
#include "reduce/partials.glsl"
#define TICKET 0
#define GATHER 1
#include "lib/lookback.glsl"

Value recompute_tile_total(uint tile) {
  Value total = IDENTITY;
  uint last = item_count() - 1;
  [[dont_unroll]] for (uint at = lane_index(); at < TILE; at += SUBGROUP) {
    uint index = tile * TILE + at;
    Value value = to_value(Elements(args.source).at[min(index, last)], index);
    total = combine(total, or_identity(index <= last, value));
  }
  return subgroup_reduce(total);
}

void main() {
  if (item_count() == 0 && tile_index() == 0) store_result(IDENTITY);
  if (tile_index() >= tile_count()) return;
  uint tile = arrive();
  Value total = thread_total(tile);
  finish_arriving();
  total = workgroup_reduce(total);
  if (is_first_thread()) publish(tile, TOTAL, total);
  if (is_last_to_arrive(arrival)) store_result(gather_totals(tile_count()));
}
