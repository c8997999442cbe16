// Finds each key's local rank: its index in the tile once that is stably sorted by one digit.
//
// Each subgroup counts the digits of its own keys. A scan over digits, and within a digit over
// subgroups, turns each count into the rank of the subgroup's first key with that digit. The
// subgroup then hands out ranks from there, to one key of each lane at a time.
//
// It touches shared memory only.
// Needs: DIGIT_BITS, ATOMIC_RANKS
#ifndef SORT_COMMON_SCATTER_RANKING_GLSL
#define SORT_COMMON_SCATTER_RANKING_GLSL

#include "sort/common/scatter/shared_memory.glsl"

void zero_my_counters() {
  if (RADIX >= SUBGROUP) {
    for (uint first = 0; first < RADIX; first += SUBGROUP) my_counter(first + lane_index()) = 0;
  } else {
    // Spare lanes repeat other lanes' stores, because the fall-back may not branch on the lane.
    atomicStore(my_counter(lane_index() % RADIX), 0u, gl_ScopeWorkgroup, 0, 0);
  }
}

void clear_my_counters() {
  subgroup_sync();
  zero_my_counters();
  subgroup_sync();
}

// Turns counts into first ranks for the WORKGROUP digits from `first_digit`, and returns the run of
// this thread's digit. `earlier` carries the number of keys with lower digits from call to call.
uint assign_first_ranks(uint first_digit, uint count, inout uint earlier) {
  uint digit = first_digit + thread_index();
  Scanned scanned = workgroup_scan(count);
  uint first_rank = earlier + scanned.before;
  earlier += scanned.total;
  if (is_digit(digit)) {
    uint rank = first_rank;
    for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
      uint keys = subgroup_counter(subgroup, digit);
      subgroup_next_rank(subgroup, digit) = rank;
      rank += keys;
    }
  }
  barrier();
  return pack_run(count, first_rank);
}

uint count_in_tile(uint digit) {
  uint count = 0;
  if (is_digit(digit)) {
    for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
      count += subgroup_counter(subgroup, digit);
    }
  }
  return count;
}

// Ranks one key of each lane. Among lanes with the same digit the lower lane gets the lower rank,
// which keeps the sort stable.
uint take_rank_in_order(uint digit) {
  LaneMask peers = subgroup_match(digit, DIGIT_BITS);
  uint peers_below = count_lanes(peers & lanes_below(lane_index()));
  uint first = my_next_rank(digit);
  subgroup_sync();
  if (peers_below == 0) my_next_rank(digit) = first + count_lanes(peers);
  subgroup_sync();
  return first + peers_below;
}

// With ATOMIC_RANKS the device chooses the order of those lanes, and repair.glsl has to check it.
uint take_rank(uint digit) {
#if ATOMIC_RANKS
  return atomicAdd(my_next_rank(digit), 1);
#else
  return take_rank_in_order(digit);
#endif
}

#endif
