// Searches a sorted range with a whole subgroup. Each lane probes one index in each round, so 32
// lanes need five dependent loads where a binary search needs 25.
//
// It touches shared memory, and what the kernel's lies_before() reads.
// Needs: the macros of subgroup.glsl
#ifndef LIB_SEARCH_GLSL
#define LIB_SEARCH_GLSL

#include "lib/subgroup.glsl"

// The kernel defines this: whether `index` lies before the place that `query` asks for. It must be
// true for a first part of the range, and false for the rest.
bool lies_before(uint query, uint index);

// The first index from `first` up to `end` that does not lie before the query's place, or `end`.
// No branch depends on the lane, and the number of rounds depends only on the size of the range.
uint subgroup_search(uint query, uint first, uint end) {
  for (uint span = end - first; span > 0; span /= SUBGROUP + 1) {
    uint stride = span / (SUBGROUP + 1) + 1;
    uint probe = min(first + (lane_index() + 1) * stride, end) - 1;
    first = min(first + stride * count_lanes(subgroup_ballot(lies_before(query, probe))), end);
  }
  return first;
}

#ifdef SEARCH_GUESS
// The same for a kernel that defines SEARCH_GUESS(query). The first round probes both the whole range (x) and the
// indices around that guess (y). If the guess was near, one more round is enough.
uint search(uint query, uint first, uint end) {
  const uint NEAR_STRIDE = SUBGROUP + 1, REACH = SUBGROUP * NEAR_STRIDE / 2;
  uvec2 starts = uvec2(first, max(SEARCH_GUESS(query), first + REACH) - REACH);
  uvec2 strides = uvec2((end - first) / (SUBGROUP + 1) + 1, NEAR_STRIDE);
  uvec2 probes = min(starts + (lane_index() + 1) * strides, end) - 1;
  bvec2 votes = bvec2(lies_before(query, probes.x), lies_before(query, probes.y));
  uvec2 before = uvec2(count_lanes(subgroup_ballot(votes.x)), count_lanes(subgroup_ballot(votes.y)));
  uvec2 firsts = min(starts + before * strides, end), ends = min(firsts + strides - 1, end);
  // Beyond its outermost probes, the guess says nothing.
  firsts.y = mix(firsts.y, first, before.y == 0);
  ends.y = mix(ends.y, end, before.y == SUBGROUP);
  return subgroup_search(query, max(firsts.x, firsts.y), min(ends.x, ends.y));
}
#else
uint search(uint query, uint first, uint end) { return subgroup_search(query, first, end); }
#endif

shared uint search_results[2];

// Runs two searches at once in two subgroups, and gives both results to the whole workgroup. A
// barrier must come between two calls.
uvec2 workgroup_search(uvec2 queries, uvec2 firsts, uvec2 ends) {
  UNROLL for (uint which = 0; which < 2; ++which) {
    bool is_mine = subgroup_index() == which % SUBGROUPS;
    // Emulated subgroups must all take part in a ballot.
    if (EMULATED == 1 || is_mine) {
      uint found = search(queries[which], firsts[which], ends[which]);
      if (is_mine && lane_index() == 0) search_results[which] = found;
    }
  }
  barrier();
  return uvec2(search_results[0], search_results[1]);
}

#endif
