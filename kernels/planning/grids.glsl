// Turns the count into an indirect dispatch's grid and item count, as PlanBuilder does on the host.
// The host writes the calls with constant arguments, because loading them and dividing by variables
// would delay every dispatch that follows.
//
// Writes: one uvec4 of args.grids for each dispatch
// Needs:  MAX_ROW, the most workgroups in a row of a grid. With IS_STAND_IN, a count of 0 gets no
//         workgroups.
#ifndef PLANNING_GRIDS_GLSL
#define PLANNING_GRIDS_GLSL

#include "lib/dispatch.glsl"

void plan_grid(uint index, uint items_per_group, uint divisor, uint most_groups) {
  uint items = ceil_div(item_count(), divisor);
  uint groups = min(ceil_div(items, items_per_group), most_groups);
  uvec3 grid = folded_grid(groups, MAX_ROW);
#if IS_STAND_IN
  grid.x = min(grid.x, groups);
#endif
  Quads(args.grids).at[index] = uvec4(grid, items);
}

#endif
