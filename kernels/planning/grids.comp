#version 460
// Does nothing of its own. It sizes a stage's indirect dispatches where no earlier kernel of that stage can.
//
// Needs: PLAN_GRIDS, and the macros of grids.glsl
#include "lib/dispatch.glsl"

void main() {}
