// Scans and reductions over a subgroup and a workgroup. They combine values in the order of
// thread_index(), unless the operator declares that it commutes.
//
// It touches shared memory only.
// Needs: an operator, defined before this file is included, as in operator.glsl or counting.glsl:
//   Value, VALUE_WORDS     its type, uint or a vector of them, and the words in that
//   combine(left, right)   which must be associative; `left` stands for the earlier items
//   IDENTITY
//   COMMUTES               1 if the order of the operands never matters, which allows faster code.
//   IDEMPOTENT             1 if it also does no harm to include an operand twice. Both are 0 if they
//                          are not defined.
#ifndef LIB_WORKGROUP_GLSL
#define LIB_WORKGROUP_GLSL

#include "lib/subgroup.glsl"

#ifndef COMMUTES
#define COMMUTES 0
#endif

#if VALUE_WORDS == 1
#define WORD_OF(value, word) value
#else
#define WORD_OF(value, word) value[word]
#endif

// This has no branch, so it keeps the lanes together (see subgroup.glsl).
Value or_identity(bool is_wanted, Value value) {
  Value identity = IDENTITY;
  return is_wanted ? value : identity;
}

Value value_of_lane(Value value, uint lane) {
  UNROLL for (uint word = 0; word < VALUE_WORDS; ++word) {
    WORD_OF(value, word) = subgroup_shuffle(WORD_OF(value, word), lane);
  }
  return value;
}

// The value `distance` lanes below, or IDENTITY if there is no such lane.
Value value_below(Value value, uint distance) {
  UNROLL for (uint word = 0; word < VALUE_WORDS; ++word) {
    WORD_OF(value, word) = subgroup_shuffle_up(WORD_OF(value, word), distance);
  }
  return or_identity(lane_index() >= distance, value);
}

struct Scanned {
  Value before;  // the combined values of the earlier threads, or subgroups
  Value total;   // of them all
};

// Integer sums use shuffles too, because the built-in subgroup additions make a scan 5% slower on
// the H100.
Scanned subgroup_scan(Value value) {
  UNROLL for (uint distance = 1; distance < SUBGROUP; distance *= 2) {
#if IDEMPOTENT
    value = combine(value_of_lane(value, max(lane_index(), distance) - distance), value);
#else
    value = combine(value_below(value, distance), value);
#endif
  }
  return Scanned(value_below(value, 1), value_of_lane(value, SUBGROUP - 1));
}

// Gives every lane the total. Each step joins two neighbouring blocks of lanes. The lower block is
// the left operand, or the right one if `is_reversed`.
Value reduce_lanes(Value value, bool is_reversed) {
  UNROLL for (uint distance = 1; distance < SUBGROUP; distance *= 2) {
    Value other = value_of_lane(value, lane_index() ^ distance);
#if COMMUTES
    value = combine(value, other);
#else
    bool is_left = ((lane_index() & distance) != 0) == is_reversed;
    value = combine(is_left ? value : other, is_left ? other : value);
#endif
  }
  return value;
}

Value subgroup_reduce(Value value) { return reduce_lanes(value, false); }
// Use this where lane 0 holds the last of the values.
Value subgroup_reduce_reversed(Value value) { return reduce_lanes(value, true); }

shared Value subgroup_totals[SUBGROUPS];

void post_total(Value subgroup_total) {
  if (lane_index() == 0) subgroup_totals[subgroup_index()] = subgroup_total;
  barrier();
}

// Each thread scans all the posted totals by itself, in order.
Scanned scan_totals_alone() {
  Scanned scanned = Scanned(IDENTITY, IDENTITY);
  for (uint other = 0; other < SUBGROUPS; ++other) {
    if (other == subgroup_index()) scanned.before = scanned.total;
    scanned.total = combine(scanned.total, subgroup_totals[other]);
  }
  return scanned;
}

// The posted totals of the subgroups before `end` are striped over the lanes, and each lane
// combines its own. That changes their order, so the operator must commute.
Value lane_share_of_totals(uint end) {
  Value share = IDENTITY;
  // This is a loop because a workgroup may have more subgroups than a subgroup has lanes.
  for (uint first = 0; first < SUBGROUPS; first += SUBGROUP) {
    uint other = first + lane_index();
    Value posted = subgroup_totals[min(other, SUBGROUPS - 1)];
    share = combine(share, other < end ? posted : IDENTITY);
  }
  return share;
}

// Scans one value for each subgroup. This and the functions below share subgroup_totals, so a
// barrier must come between any two calls of them.
Scanned scan_subgroups(Value subgroup_total) {
  post_total(subgroup_total);
#if defined(COUNTING) && !EMULATED
  // On the H100 the built-in sum takes 4% off a sort of 1e6 items, but adds 3% to a large scan.
  return Scanned(subgroup_sum(lane_share_of_totals(subgroup_index())),
                 subgroup_sum(lane_share_of_totals(SUBGROUPS)));
#else
  return scan_totals_alone();
#endif
}

Scanned workgroup_scan(Value value) {
  Scanned lanes = subgroup_scan(value);
  Scanned subgroups = scan_subgroups(lanes.total);
  return Scanned(combine(subgroups.before, lanes.before), subgroups.total);
}

#ifdef COUNTING
// The sum of the earlier threads' values. It uses only shuffles, because NVIDIA's driver 580 miscompiles
// workgroup_scan()'s built-in sum in a loop whose end depends on data.
uint sum_before(uint value) {
  Scanned lanes = subgroup_scan(value);
  post_total(lanes.total);
  return lanes.before + subgroup_reduce(lane_share_of_totals(subgroup_index()));
}
#endif

Value workgroup_reduce(Value value) {
  post_total(subgroup_reduce(value));
  // With few subgroups, a thread reads all their totals faster than the lanes can shuffle them.
  if (COMMUTES == 0 || EMULATED != 0 || SUBGROUPS <= 8) return scan_totals_alone().total;
  return subgroup_reduce(lane_share_of_totals(SUBGROUPS));
}

#endif
