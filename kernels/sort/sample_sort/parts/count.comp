#version 460
// Counts each tile's keys in each part. Here the bins of bins.glsl are the parts.
//
// Reads:  its source, and what bins.glsl reads
// Writes: args.counts, which has a row of args.row_length tiles for each part
// Needs:  the macros of what it includes, with BINS below WORKGROUP
#include "sort/sample_sort/bins.glsl"

void main() {
  // The last tiles go first, so that the scatter finds its first ones in the cache.
  Tile tile = tile_of_input(tile_count() - 1 - tile_index());
  Element keys[ITEMS];
  uint parts[ITEMS];
  load_keys(tile, keys);
  clear_counters(1);
  find_bins(tile, keys, parts);
  EACH_ITEM atomicAdd(stage[parts[item]], 1);
  barrier();
  uint part = thread_index();
  if (part < BINS) Words(args.counts).at[part * args.row_length + tile.index] = stage[part];
}
