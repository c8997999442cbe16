// With a shortcut, kernels decide how large the later dispatches are, because thousands of
// workgroups take tens of microseconds just to return. Needs digits.glsl.
//
// args.grids has a uvec4 for each of the TOP_SCATTERS scatters on top digits, one for finish.comp,
// and one for each pass of the whole sort.

const uint FINISH_GRID = TOP_SCATTERS, FIRST_PASS_GRID = FINISH_GRID + 1;

// The stores are atomic because several workgroups may make the same ones.
void set_grid(uint index, uint groups) {
  uvec3 grid = folded_grid(groups, MAX_ROW);
  [[unroll]] for (uint side = 0; side < 3; ++side) {
    STORE_RELAXED(Words(args.grids).at[4 * index + side], grid[side]);
  }
}

uint scatter_groups(bool runs) { return runs ? ceil_div(item_count(), SCATTER_TILE) : 0; }

// Called by a whole workgroup.
void schedule_whole_sort(uint moving) {
  if (is_first_thread()) STORE_RELAXED(table(MOVING_PASSES), moving);
  for (uint pass = thread_index(); pass < PASSES; pass += WORKGROUP) {
    set_grid(FIRST_PASS_GRID + pass, scatter_groups((moving >> pass & 1) != 0));
  }
}
