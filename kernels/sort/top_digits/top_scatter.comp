#version 460
// A onesweep pass on one of the top digits that choose.comp chose. The host cannot know which
// digits those are, so args.pass says only how many top-digit passes come before this one.
//
// Reads:  args.pass, args.global_histogram, TABLE_TOP_PASSES, the pass's source buffers
// Writes: its target buffers; the tickets and states in args.tables
// Needs:  TOP_SCATTERS, and the macros of onesweep/scatter.comp and schedule.glsl
#include "sort/common/scatter/scatter.glsl"
#include "sort/onesweep/chained_scan.glsl"
#include "sort/top_digits/schedule.glsl"

void main() {
  switch_histogram_side();
  if (is_spare_group()) return;
  uint mask = table(TABLE_TOP_PASSES) | LOCAL_SORT_BIT, still_to_run = mask;
  // Each earlier top-digit pass has taken the lowest bit that was left.
  [[unroll]] for (uint done = 0; done < TOP_SCATTERS; ++done) {
    still_to_run &= still_to_run - uint(done < args.pass);
  }
  if (still_to_run % LOCAL_SORT_BIT == 0) return;
  Pass pass = Pass(findLSB(still_to_run), mask, args.pass);
  scatter_tile(begin_tile(take_tile(pass), pass));
}
