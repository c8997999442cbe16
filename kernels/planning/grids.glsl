// Turns the count into each indirect dispatch's grid and item count, as PlanBuilder does on the
// host. args.extents: (items per group, divisor, most groups, 0) for each, ended by zeros.

void plan_grids() {
  for (uint index = 0;; ++index) {
    uvec4 extent = Quads(args.extents).at[index];
    if (extent.x == 0) return;
    uint items = ceil_div(item_count(), extent.y);
    uint groups = min(ceil_div(items, extent.x), extent.z);
    Quads(args.grids).at[index] = uvec4(folded_grid(groups, MAX_ROW), items);
  }
}
