#version 460
#include "lib/dispatch.glsl"
#include "planning/grids.glsl"

void main() {
  if (is_first_thread()) { PLAN_GRIDS }
}
