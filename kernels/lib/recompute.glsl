// What the look-back's fall-back does in a reduction, or in a scan of segments.
//
// Reads: args.source
// Needs: the macros of lib/operator.glsl and lib/subgroup.glsl
#ifndef LIB_RECOMPUTE_GLSL
#define LIB_RECOMPUTE_GLSL

#include "lib/operator.glsl"
#include "lib/workgroup.glsl"

// The total of the items from `first` up to `end`, by one subgroup and with no branch that depends on the lane.
Value subgroup_total_of(uint first, uint end) {
  Value total = IDENTITY;
  [[dont_unroll]] for (; first < end; first += SUBGROUP) {
    uint index = first + lane_index();
    Value value = to_value(LOAD_ITEM(args.source, min(index, end - 1)), index);
    total = combine(total, or_identity(index < end, value));
  }
  return subgroup_reduce(total);
}

#endif
