// On the top-digit route, kernels decide which later dispatches run by writing their indirect
// grids. A dispatch that is not needed asks for no workgroups, because thousands of them take tens
// of microseconds just to return. folded_grid makes that one workgroup, which returns at once.
//
// Writes: args.grids; the word TABLE_FULL_SORT_PASSES of args.tables
// Needs:  PASSES, MAX_ROW, SCATTER_TILE, GRID_*
#ifndef SORT_TOP_DIGITS_SCHEDULE_GLSL
#define SORT_TOP_DIGITS_SCHEDULE_GLSL

#include "lib/subgroup.glsl"
#include "sort/common/ping_pong.glsl"
#include "sort/common/tables.glsl"

// In a pass mask the local sort counts as one more pass, so that it is the one to write the output.
const uint LOCAL_SORT_BIT = EVERY_PASS + 1;

// The stores are atomic because several workgroups may make the same ones.
void set_grid(uint index, uint groups) {
  uvec3 grid = folded_grid(groups, MAX_ROW);
  [[unroll]] for (uint side = 0; side < 3; ++side) {
    STORE_RELAXED(Words(args.grids).at[GRID_WORDS * index + side], grid[side]);
  }
}

uint scatter_groups(bool runs) { return runs ? ceil_div(item_count(), SCATTER_TILE) : 0; }

// Makes full_scatter.comp run the passes of `mask`. A whole workgroup must call this.
void schedule_full_sort(uint mask) {
  if (is_first_thread()) STORE_RELAXED(table(TABLE_FULL_SORT_PASSES), mask);
  for (uint pass = thread_index(); pass < PASSES; pass += WORKGROUP) {
    set_grid(GRID_FULL_SORT + pass, scatter_groups((mask >> pass & 1) != 0));
  }
}

#endif
