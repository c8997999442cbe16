// args.control, through which the kernels tell the later ones how much there is to do.
//
// Needs: CONTROL_*, the word offsets that app/primitives/sort/sample_sort.cpp sets
#ifndef SORT_SAMPLE_SORT_CONTROL_GLSL
#define SORT_SAMPLE_SORT_CONTROL_GLSL

#include "lib/dispatch.glsl"

#define control(index) Words(args.control).at[uint(index)]

// The first dispatch found no items, or left them to onesweep.
bool is_declined() { return control(CONTROL_DECLINED) != 0; }
// The bins did not fit into batches.
bool is_defeated() { return control(CONTROL_DEFEATED) != 0; }

#endif
