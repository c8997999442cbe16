#version 460
// Chooses between the full sort and top-digit passes followed by a local sort. It is one workgroup.
//
// The local sort needs short segments (a segment is the keys with the same top digits), and keys
// that are evenly spread within each. The global histogram cannot show how digits depend on each
// other, so it gives only an estimate of both, and local_sort.comp checks.
//
// Reads:  args.global_histogram
// Writes: args.grids; the header of args.tables
// Needs:  TOP_SCATTERS, LOCAL_SORT_TILE, MISJUDGE, HANDLES_IDLING, and the macros of schedule.glsl
#include "sort/common/global_histogram.glsl"
#include "sort/top_digits/schedule.glsl"

// For each pass, the share of the keys that have its commonest digit.
shared float commonest_share[PASSES];
// For each pass, whether its counts vary no more than those of random keys with a few copies each.
shared bool looks_random[PASSES];

// One subgroup calls this for each pass.
void describe_pass(uint pass) {
  float mean = float(item_count()) / RADIX, squares = 0, most = 0;
  for (uint first = 0; first < RADIX; first += SUBGROUP) {
    float count = global_count(pass, first + lane_index());
    most = max(most, count);
    squares += (count - mean) * (count - mean);
  }
  most = subgroup_max(most);
  squares = subgroup_sum(squares);
  if (lane_index() == 0) {
    commonest_share[pass] = most / max(item_count(), 1);
    looks_random[pass] = squares <= 4 * mean * RADIX;
  }
}

struct TopDigits {
  uint passes;  // the mask of the top-digit passes, or 0 for the full sort
  uint bits;    // how many top bits they leave in order, constant digits included
  uint longest_segment;
};

// Takes more and more top digits until the segments are short enough. The local sort needs at least
// two digits in order, and two more below them to spread the keys over its bins.
TopDigits choose_top_digits(uint needed) {
  float segment = item_count() * commonest_share[PASSES - 1];
  for (uint lowest = PASSES - 2; lowest >= 2; --lowest) {
    uint passes = needed >> lowest << lowest;
    if (bitCount(passes) > TOP_SCATTERS) break;
    segment *= commonest_share[lowest];
    // The margins allow for random variation, which is relatively largest in short segments.
    uint longest = uint(1.2 * segment) + LOCAL_SORT_TILE / 40 + 1;
    bool is_spread = looks_random[lowest - 1] && looks_random[lowest - 2];
    bool pays = is_spread && longest <= LOCAL_SORT_TILE / 2;
    // MISJUDGE takes the route whatever the keys are, to test giving it up.
    if (passes != 0 && (pays || MISJUDGE == 1)) {
      return TopDigits(passes, (PASSES - lowest) * DIGIT_BITS, min(longest, LOCAL_SORT_TILE / 2));
    }
  }
  return TopDigits(0, 0, 0);
}

void main() {
  if (is_idle()) {
    for (uint grid = thread_index(); grid < GRID_FULL_SORT + PASSES; grid += WORKGROUP) {
      Quads(args.grids).at[grid] = uvec4(0);
    }
    return;
  }
  uint needed = needed_passes();
  // All subgroups take the same turns, so that the lanes rejoin after each (see lib/subgroup.glsl).
  for (uint first = 0; first < PASSES; first += SUBGROUPS) {
    if (first + subgroup_index() < PASSES) describe_pass(first + subgroup_index());
  }
  barrier();
  TopDigits top = choose_top_digits(needed);
  schedule_full_sort(top.passes != 0 ? 0 : needed);
  for (uint turn = thread_index(); turn < TOP_SCATTERS; turn += WORKGROUP) {
    set_grid(turn, scatter_groups(turn < bitCount(top.passes)));
  }
  if (!is_first_thread()) return;
  // The local sort's tiles overlap by the longest segment, so each segment lies wholly within one.
  uint stride = LOCAL_SORT_TILE - top.longest_segment;
  if (stride >= 32) stride -= stride % 32;  // Tiles then start on cache lines.
  set_grid(GRID_LOCAL_SORT, top.passes != 0 ? ceil_div(item_count(), stride) : 0);
  table(TABLE_TOP_PASSES) = top.passes;
  table(TABLE_TOP_BITS) = top.bits;
  table(TABLE_LOCAL_SORT_STRIDE) = stride;
  table(TABLE_NEEDED_PASSES) = needed;
}
