// One pass of a sort, and its place among the passes that run.
//
// It touches no memory.
// Needs: PASSES
#ifndef SORT_COMMON_PASS_GLSL
#define SORT_COMMON_PASS_GLSL

// A pass mask has bit p set if the pass on digit p runs.
const uint EVERY_PASS = ~0u >> (32 - PASSES);

struct Pass {
  uint index;             // which digit it sorts on
  uint mask;              // of all the passes that run, this one among them
  uint earlier_scatters;  // how many scatters of this sort ran before it; only the look-back asks
};

bool is_first_pass(Pass pass) { return (pass.mask & ((1u << pass.index) - 1)) == 0; }

// This one included.
uint passes_left(Pass pass) { return bitCount(pass.mask >> pass.index); }

#endif
