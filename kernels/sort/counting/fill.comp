#version 460
// All that a counting sort without values does after the histogram. It never reads the keys again.
//
// Reads:  args.global_histogram
// Writes: args.keys_out, args.offsets
// Needs:  the macros of every sort, and FILL_STARTS_WORDS
#include "sort/common/global_histogram.glsl"
#include "sort/counting/fill.glsl"

void main() {
  switch_histogram_side();
  if (is_spare_group()) return;
  load_global_counts(0);
  scan_global_counts();
  share_starts();
  barrier();
  for (uint tile = tile_index(); tile < tile_count(); tile += group_count()) fill_keys(tile);
}
