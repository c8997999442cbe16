// Lets the histogram kernel's last workgroup write the scatters' indirect grids, so that a skipped pass starts no
// workgroups.
//
// Writes: one uvec4 of args.grids for each pass, and what lib/last_group.glsl writes
// Needs:  PASSES, SCATTER_TILE, MAX_ROW
#ifndef SORT_ONESWEEP_SCATTER_GRIDS_GLSL
#define SORT_ONESWEEP_SCATTER_GRIDS_GLSL

#include "lib/last_group.glsl"
#include "lib/subgroup.glsl"

// The passes of `mask` get a workgroup for each tile. A whole workgroup must call this.
void write_scatter_grids(uint mask) {
  uvec3 grid = folded_grid(ceil_div(item_count(), SCATTER_TILE), MAX_ROW);
  for (uint pass = thread_index(); pass < PASSES; pass += WORKGROUP) {
    Quads(args.grids).at[pass] = uvec4(grid.x * (mask >> pass & 1), grid.yz, 0);
  }
}

#endif
