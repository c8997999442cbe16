// Turns the count into an indirect dispatch's grid and item count, as PlanBuilder does on the host.
// The host writes the calls with constant arguments, because loading them and dividing by variables
// would delay every dispatch that follows. lib/dispatch.glsl includes this, and makes those calls.
//
// Writes: one uvec4 of args.planned_grids for each dispatch
// Needs:  MAX_ROW, the most workgroups in a row of a grid. If the kernel is idle, the grids
//         are empty.
#ifndef PLANNING_GRIDS_GLSL
#define PLANNING_GRIDS_GLSL

void store_grid(uint index, uint groups, uint items) {
  uvec3 grid = folded_grid(groups, MAX_ROW);
  if (is_idle()) grid.x = 0;
  Quads(args.planned_grids).at[index] = uvec4(grid, items);
}

void plan_grid(uint index, uint items_per_group, uint divisor, uint most_groups) {
  uint items = ceil_div(item_count(), divisor);
  store_grid(index, min(ceil_div(items, items_per_group), most_groups), items);
}

void plan_fixed_grid(uint index, uint groups) { store_grid(index, groups, item_count()); }

#endif
