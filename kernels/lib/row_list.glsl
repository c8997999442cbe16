// Lists rows of different lengths for later dispatches, which dispatch.glsl then runs on each as if it were the whole
// input. Each of their workgroups gets one uvec4: its row's start and length, its tile in that row, and the row's tiles.
//
// Writes: args.row_list; args.row_grid, the grid of those dispatches, which must start at zero
// Needs:  ROW_TILE, the items that one of their workgroups takes
#ifndef LIB_ROW_LIST_GLSL
#define LIB_ROW_LIST_GLSL

#include "lib/dispatch.glsl"

shared uint first_listed;

// The whole workgroup calls this, at most once. A row's tiles stay in order, as a look-back wants them.
void list_row(uint start, uint items) {
  uint tiles = ceil_div(items, ROW_TILE);
  if (is_first_thread()) first_listed = add_to_grid(args.row_grid, tiles);
  barrier();
  for (uint tile = gl_LocalInvocationIndex; tile < tiles; tile += WORKGROUP) {
    Quads(args.row_list).at[first_listed + tile] = uvec4(start, items, tile, tiles);
  }
}

#endif
