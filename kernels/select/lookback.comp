#version 460
// Compact or run-length in one pass, by decoupled look-back.
//
// Reads:  args.source, args.states, and for compact args.below and any args.values_in
// Writes: args.target, args.target_count, args.states, and args.lengths or any args.values_out
// Needs:  the macros of tile_select.glsl and lib/lookback.glsl
#include "select/tile_select.glsl"
#include "lib/lookback.glsl"

Value recompute_tile_total(uint tile) {
  Value total = IDENTITY;
  uint end = (tile + 1) * TILE;
  [[dont_unroll]] for (uint index = tile * TILE + lane_index(); index < end; index += SUBGROUP) {
    total = combine(total, or_identity(is_chosen_at(index), value_of(1, index + 1)));
  }
  return subgroup_reduce(total);
}

void work_on_tile(uint tile) {
#if CARRIES_VALUES && GATHER
  // A case that gathers is small, so the memory's latency bounds it and not its bandwidth.
  load_all_values(tile);
#endif
  Value thread_total = load_and_choose(tile);
  finish_arriving();

  // The total comes first, since later tiles wait for it.
  Scanned subgroups = scan_subgroups(subgroup_reduce(thread_total));
#if CARRIES_VALUES && !GATHER
  // These arrive while the tile looks back.
  load_chosen_values(tile);
#endif
  start_look_back(tile, subgroups.total);
  store_selection(tile, finish_look_back(tile), subgroups);
}

void main() {
  count_empty_input();
  take_tiles();
}
