#version 460
// Scans args.source into args.target in one pass.
#include "scan/tile_scan.glsl"
#include "lib/lookback.glsl"

Value recompute_tile_total(uint tile) {
  Vectors vectors = Vectors(advance(args.source, tile * TILE * ELEMENT_BYTES));
  Value total = IDENTITY;
  [[dont_unroll]] for (uint at = lane_index(); at < TILE / VECTOR; at += SUBGROUP) {
    Vector vector = vectors.at[at];
    [[unroll]] for (uint i = 0; i < VECTOR; ++i) {
      total = combine(total, to_value(element_in(vector, i), 0));
    }
  }
  return subgroup_reduce(total);
}

void main() {
  if (tile_index() >= tile_count()) return;
  uint tile = arrive();
  load_values(args.source, tile);
  finish_arriving();

  // The total comes first, since later tiles wait for it.
  Scanned subgroups = scan_subgroups(subgroup_reduce(thread_total()));
  start_look_back(tile, subgroups.total);
  scan_rows();
  store_values(args.target, tile, combine(finish_look_back(tile), subgroups.before));
}
