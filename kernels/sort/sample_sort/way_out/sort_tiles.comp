#version 460
// The first half of the way out for a defeated sample. It sorts each tile of the input by itself.
//
// Reads:  its source
// Writes: its target
// Needs:  the macros of what it includes
#include "sort/sample_sort/control.glsl"
#include "sort/sample_sort/sort_runs.glsl"

uint index_of(uint source) { return source; }

void main() {
  if (!is_defeated()) return;
  for (uint first = tile_index() * TILE; first < item_count(); first += group_count() * TILE) {
    uint size = min(item_count() - first, TILE);
    sort_runs(first, thread_index() == 0 ? size : 0, size, first);
    barrier();
  }
}
