#version 460
// Turns the count into each indirect dispatch's grid and item count, as PlanBuilder does on the
// host. args.extents: (items per group, divisor, most groups, 0) for each, ended by zeros.
#include "lib/dispatch.glsl"

void main() {
  if (!is_first_thread()) return;
  uint count = item_count();
  for (uint index = 0;; ++index) {
    uvec4 extent = Quads(args.extents).at[index];
    if (extent.x == 0) return;
    uint items = ceil_div(count, extent.y);
    uint groups = clamp(ceil_div(items, extent.x), 1, extent.z);
    uint rows = ceil_div(groups, args.max_row);
    Quads(args.grids).at[index] = uvec4(ceil_div(groups, rows), rows, 1, items);
  }
}
