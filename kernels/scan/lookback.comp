#version 460
// A scan in one pass, by decoupled look-back.
//
// Reads:  args.source, args.states
// Writes: args.target, args.states
// Needs:  the macros of tile_scan.glsl and lib/lookback.glsl
#include "scan/tile_scan.glsl"
#include "lib/lookback.glsl"

Value combine_vector(Value total, Vector vector) {
  [[unroll]] for (uint i = 0; i < VECTOR; ++i) {
    total = combine(total, to_value(element_in(vector, i), 0));
  }
  return total;
}

Value recompute_tile_total(uint tile) {
  Address vectors = advance(args.source, tile * TILE * ITEM_BYTES);
  Value total = IDENTITY;
  [[dont_unroll]] for (uint at = lane_index(); at < TILE / VECTOR; at += SUBGROUP) {
    Vector vector = LOAD_VECTOR(vectors, at);
#if COMMUTES
    total = combine_vector(total, vector);
#else
    // A lane's vectors are not consecutive, so the lanes are combined after each row.
    total = combine(total, subgroup_reduce(combine_vector(IDENTITY, vector)));
#endif
  }
#if COMMUTES
  total = subgroup_reduce(total);
#endif
  return total;
}

void work_on_tile(uint tile) {
  load_values(args.source, tile);
  finish_arriving();

#if COMMUTES
  // Later tiles wait for the total, so it is computed first, in the order that is fastest.
  Scanned subgroups = scan_subgroups(subgroup_reduce(thread_total()));
  start_look_back(tile, subgroups.total);
  scan_rows();
#else
  Scanned subgroups = scan_subgroups(scan_rows());
  start_look_back(tile, subgroups.total);
#endif
  store_values(args.target, tile, combine(finish_look_back(tile), subgroups.before));
}

void main() { take_tiles(); }
