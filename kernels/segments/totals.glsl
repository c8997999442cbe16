// Where a reduction of segments puts its results.
//
// Writes: args.result; with OP_INDEXED, args.result_index
// Needs:  the macros of lib/operator.glsl
#ifndef SEGMENTS_TOTALS_GLSL
#define SEGMENTS_TOTALS_GLSL

#include "lib/operator.glsl"

// An index counts from the segment's `start`.
void store_total(uint segment, uint start, Value total) {
  STORE_ITEM(args.result, segment, to_element(total));
#if OP_INDEXED
  Words(args.result_index).at[segment] = index_of(total) == ~0u ? ~0u : index_of(total) - start;
#endif
}

#endif
