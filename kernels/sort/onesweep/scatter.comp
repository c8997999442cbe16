#version 460
// One pass of Onesweep (Adinets and Merrill, 2022). For each digit, a tile publishes its count and
// learns the earlier tiles' counts within the dispatch that moves the keys, so a pass reads and
// writes each key once. The steps are in scatter_tile(), in sort/common/scatter/.
//
// Reads:  args.pass, args.global_histogram, the pass's source buffers
// Writes: its target buffers; the tickets and states in args.tables
// Needs:  the macros of every sort, of a scatter and of the look-back (see sort/README.md)
#include "sort/common/scatter/scatter.glsl"
#include "sort/onesweep/chained_scan.glsl"

void main() {
  switch_histogram_side();
  if (is_spare_group()) return;
  Pass pass = pass_in_mask(PASSES == 1 ? 1 : needed_passes(), args.pass);
  if (is_skipped(pass)) return;
  scatter_tile(begin_tile(take_tile(pass), pass));
}
