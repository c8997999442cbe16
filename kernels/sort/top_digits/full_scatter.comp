#version 460
// A onesweep pass of the full sort. It runs only if choose.comp declined the top-digit passes, or
// if local_sort.comp gave up. Either way the sort starts from the input, which nothing has written.
//
// Reads:  args.pass, args.global_histogram, TABLE_FULL_SORT_PASSES, TABLE_TOP_PASSES, the pass's
//         source buffers
// Writes: its target buffers; the tickets and states in args.tables
// Needs:  the macros of onesweep/scatter.comp
#include "sort/common/scatter/scatter.glsl"
#include "sort/onesweep/chained_scan.glsl"

void main() {
  switch_histogram_side();
  if (is_spare_group()) return;
  Pass pass = pass_in_mask(table(TABLE_FULL_SORT_PASSES), args.pass);
  // Any top-digit passes have used tickets and states too.
  pass.earlier_scatters += bitCount(table(TABLE_TOP_PASSES));
  if (is_skipped(pass)) return;
  scatter_tile(begin_tile(take_tile(pass), pass));
}
