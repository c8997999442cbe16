#version 460
// The first step of the form that never waits: finds each tile's tail. It reads only the tail's items.
//
// Reads:  args.source
// Writes: args.carries
// Needs:  the macros of tails.glsl and window.glsl
#include "segments/tails.glsl"
#include "segments/window.glsl"

void main() {
  uint tile = tile_index();
  if (tile >= tile_count()) return;
  Window window = find_window(tile);
  Value total = IDENTITY;
  uint index = max(window.last_start, window.begin) + thread_index();
  for (; index < window.end; index += WORKGROUP) {
    total = combine(total, to_value(LOAD_ITEM(args.source, index), index));
  }
  total = workgroup_reduce(total);
  if (is_first_thread()) store_tail(tile, Tail(total, window.last_start >= window.begin));
}
