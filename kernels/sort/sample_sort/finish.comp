#version 460
// Each workgroup sorts one batch, which has a run in each tile of its part, into its stretch of the output.
//
// Reads:  its source, args.batches, args.tile_starts, args.row_length; with KEEPS_MOVES, args.moves
// Writes: its target
// Needs:  KEEPS_MOVES, and the macros of what it includes
#include "sort/sample_sort/control.glsl"
#include "sort/sample_sort/sort_runs.glsl"

// One of the 16-bit numbers of a table, with its sign.
int half_at(Address table, uint index) {
  return bitfieldExtract(int(Words(advance(table, index / 2 * 4)).at[0]), int(index % 2 * 16), 16);
}

// Without moves, the values are the indices; or else the keys are all there is, and may come in any order.
uint index_of(uint source) {
#if KEEPS_MOVES
  return source + half_at(args.moves, source);
#elif SORT_VALUE_WORDS
  return value_in(source, 0);
#else
  return source;
#endif
}

void main() {
  // No load here waits for another.
  uvec4 batch = Quads(args.batches).at[tile_index()];
  uint first_bin = low_half(batch.x), end_bin = high_half(batch.x), size = low_half(batch.y), tiles = high_half(batch.y);
  if (any(bvec2(is_defeated(), size == 0))) return;
  uint tile = batch.z + min(thread_index(), tiles - 1);
  uint start = half_at(args.tile_starts, tile * args.row_length + first_bin);
  uint end = half_at(args.tile_starts, tile * args.row_length + end_bin);
  sort_runs(tile * TILE + start, thread_index() < tiles ? end - start : 0, size, batch.w);
}
