#version 460
// One pass of Onesweep (Adinets and Merrill, 2022): for each digit, a tile tells later tiles its
// count and learns those of the earlier ones, within the dispatch that moves the keys.
#include "sort/scatter.glsl"
#include "sort/totals.glsl"

uint earlier_scatters;

// Counts an earlier tile's digits into this subgroup's counters, which ranking has finished with.
// Lavapipe 26 counts a subgroup's barrier as the workgroup's, which breaks when only some subgroups
// come here. A CPU device runs a subgroup's lanes in lockstep, so there it takes none.
void recount_tile(uint tile) {
#if CPU_DEVICE
  zero_my_counters();
#else
  clear_my_counters();
#endif
  [[dont_unroll]] for (uint at = lane_index(); at < TILE; at += SUBGROUP) {
    atomicAdd(my_counter(digit_of(to_key(Elements(keys_route.source).at[tile * TILE + at]))), 1);
  }
#if !CPU_DEVICE
  subgroup_sync();
#endif
}

#if GATHER
#include "sort/gather.glsl"
#else
#include "sort/look_back.glsl"
#endif

shared uint ticket;

void main() {
  turn_sides();
  if (is_spare_group()) return;
#if ON_TOP_DIGITS
  // Which passes these are is known only here, so args.pass says how many come before this one.
  uint moving = table(TOP_PASSES) | FINISH, still_to_run = moving;
  [[unroll]] for (uint done = 0; done < TOP_SCATTERS; ++done) {
    still_to_run &= still_to_run - uint(done < args.pass);
  }
  if (still_to_run % FINISH == 0) return;
  uint this_pass = findLSB(still_to_run);
  earlier_scatters = args.pass;
#else
  uint moving = TOP_SCATTERS != 0 ? table(MOVING_PASSES) : (PASSES == 1 ? 1 : passes_that_move());
  uint this_pass = args.pass;
  earlier_scatters = bitCount(moving & ((1u << this_pass) - 1));
  if (TOP_SCATTERS != 0) earlier_scatters += bitCount(table(TOP_PASSES));
  if ((moving >> this_pass & 1) == 0) return;
#endif
#if TICKET
  if (is_first_thread()) ticket = atomicAdd(table(TICKETS + earlier_scatters), 1);
  barrier();
  scatter_tile(ticket, moving, this_pass);
#else
  scatter_tile(tile_index(), moving, this_pass);
#endif
}
