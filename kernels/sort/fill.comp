#version 460
// The whole of a counting sort with no values, after the histogram.
#include "sort/digits.glsl"
#include "sort/route.glsl"
#include "sort/totals.glsl"
#include "sort/starts.glsl"
#include "sort/fill.glsl"

void main() {
  turn_sides();
  if (is_spare_group()) return;
  load_totals(0);
  scan_totals();
  share_starts();
  barrier();
  fill_keys(tile_index());
}
