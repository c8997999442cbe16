// What a scatter needs to be a onesweep pass: the global histogram, a tile for each workgroup, and
// publish_count() and count_in_earlier_tiles() by either look-back or gather.
//
// Writes: the tickets in args.tables
// Needs:  GATHER, TICKET
#ifndef SORT_ONESWEEP_CHAINED_SCAN_GLSL
#define SORT_ONESWEEP_CHAINED_SCAN_GLSL

#include "sort/common/global_histogram.glsl"
#include "sort/common/ping_pong.glsl"
#include "sort/common/tables.glsl"
#if GATHER
#include "sort/onesweep/gather.glsl"
#else
#include "sort/onesweep/look_back.glsl"
#endif

// The pass on digit `index`, in a sort that runs the passes of `mask` from the lowest up.
Pass pass_in_mask(uint mask, uint index) {
  return Pass(index, mask, bitCount(mask & ((1u << index) - 1)));
}

bool is_skipped(Pass pass) { return (pass.mask >> pass.index & 1) == 0; }

shared uint ticket;

// Returns this workgroup's tile. A ticket numbers the tiles in the order in which they start, so a
// tile waits only for tiles that are already running, on any scheduler. It costs one atomic.
uint take_tile(Pass pass) {
#if TICKET
  if (is_first_thread()) ticket = atomicAdd(table(TABLE_TICKETS + pass.earlier_scatters), 1);
  barrier();
  return ticket;
#else
  return tile_index();
#endif
}

#endif
