// Turns the count into an indirect dispatch's grid and item count, as PlanBuilder does on the host.
// PLAN_GRIDS calls this for each dispatch, with constants: loads and divisions would delay them.

void plan_grid(uint index, uint items_per_group, uint divisor, uint most_groups) {
  uint items = ceil_div(item_count(), divisor);
  uint groups = min(ceil_div(items, items_per_group), most_groups);
  Quads(args.grids).at[index] = uvec4(folded_grid(groups, MAX_ROW), items);
}
