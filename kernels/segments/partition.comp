#version 460
// Finds the first segment that starts in each window of WINDOW items, with one subgroup for each
// window. A large case gains from this, because its tiles then need not wait for a search.
//
// Reads:  args.offsets
// Writes: args.first_segments, one word for each window and one for the end of the last
// Needs:  WINDOW, and the macros of segments.glsl
#include "lib/search.glsl"
#include "segments/segments.glsl"

void main() {
  uint windows = ceil_div(item_count(), WINDOW);
  if (tile_index() * SUBGROUPS > windows) return;
  uint window = tile_index() * SUBGROUPS + subgroup_index();
  uint item = mix(item_count(), window * WINDOW, window < windows);
  uint segment = subgroup_search(item, 0, segment_count());
  if (window <= windows && lane_index() == 0) Words(args.first_segments).at[window] = segment;
}
