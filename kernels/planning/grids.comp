#version 460
// Sizes the indirect dispatches of a primitive whose count is known only on the device.
//
// Reads:  args.count
// Writes: args.grids
// Needs:  MAX_ROW, and PLAN_GRIDS, which is one call of plan_grid() for each dispatch
#include "planning/grids.glsl"

void main() {
  if (is_first_thread()) { PLAN_GRIDS }
}
