// Scans and reductions over a subgroup and a workgroup. Needs subgroup.glsl, and Value,
// VALUE_WORDS, IDENTITY and combine() from operator.glsl or counting.glsl.

#if VALUE_WORDS == 1
#define WORD_OF(value, word) value
#else
#define WORD_OF(value, word) value[word]
#endif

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
  return lane_index() >= distance ? value : IDENTITY;
}

struct Scanned {
  Value before;  // the combined values of the earlier threads, or subgroups
  Value total;   // of them all
};

// Shuffles serve integer sums too: with the built-in ones, a scan is 5% slower on the H100.
Scanned subgroup_scan(Value value) {
  UNROLL for (uint distance = 1; distance < SUBGROUP; distance *= 2) {
    value = combine(value_below(value, distance), value);
  }
  return Scanned(value_below(value, 1), value_of_lane(value, SUBGROUP - 1));
}

Value subgroup_reduce(Value value) {
  UNROLL for (uint distance = 1; distance < SUBGROUP; distance *= 2) {
    value = combine(value, value_of_lane(value, lane_index() ^ distance));
  }
  return value;
}

shared Value subgroup_totals[SUBGROUPS];

void post_total(Value subgroup_total) {
  if (lane_index() == 0) subgroup_totals[subgroup_index()] = subgroup_total;
  barrier();
}

// Every thread reads every posted total.
Scanned scan_totals_alone() {
  Scanned scanned = Scanned(IDENTITY, IDENTITY);
  for (uint other = 0; other < SUBGROUPS; ++other) {
    if (other == subgroup_index()) scanned.before = scanned.total;
    scanned.total = combine(scanned.total, subgroup_totals[other]);
  }
  return scanned;
}

// The lanes share out the posted totals of the subgroups before `end`.
Value lane_share_of_totals(uint end) {
  Value share = IDENTITY;
  // A loop, because a workgroup may have more subgroups than a subgroup has lanes.
  for (uint first = 0; first < SUBGROUPS; first += SUBGROUP) {
    uint other = first + lane_index();
    Value posted = subgroup_totals[min(other, SUBGROUPS - 1)];
    share = combine(share, other < end ? posted : IDENTITY);
  }
  return share;
}

// Scans one value for each subgroup. A barrier must come between two calls of any of these three.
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

Value workgroup_reduce(Value value) {
  post_total(subgroup_reduce(value));
  // A thread reads a few totals sooner than the lanes can shuffle them.
  if (EMULATED != 0 || SUBGROUPS <= 8) return scan_totals_alone().total;
  return subgroup_reduce(lane_share_of_totals(SUBGROUPS));
}
