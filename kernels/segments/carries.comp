#version 460
// The second step of the form that never waits: one workgroup scans the tiles' tails in place, which
// gives their carries. Each thread takes a range of consecutive tiles.
//
// Reads and writes: args.carries
// Needs: WINDOW, and the macros of tails.glsl
#include "segments/tails.glsl"

shared Value range_totals[WORKGROUP];
shared bool range_has_head[WORKGROUP];

Tail joined(Tail left, Tail right) {
  return Tail(combine(or_identity(!right.has_head, left.total), right.total),
              left.has_head || right.has_head);
}

void main() {
  uint tiles = ceil_div(item_count(), WINDOW);
  uint range = ceil_div(tiles, WORKGROUP);
  uint first = thread_index() * range;
  uint end = min(first + range, tiles);

  Tail mine = Tail(IDENTITY, false);
  for (uint tile = first; tile < end; ++tile) mine = joined(mine, load_tail(tile));
  range_totals[thread_index()] = mine.total;
  range_has_head[thread_index()] = mine.has_head;
  barrier();

  Tail before = Tail(IDENTITY, false);
  for (uint other = 0; other < thread_index(); ++other) {
    before = joined(before, Tail(range_totals[other], range_has_head[other]));
  }
  for (uint tile = first; tile < end; ++tile) {
    Tail tail = load_tail(tile);
    store_tail(tile, before);
    before = joined(before, tail);
  }
}
