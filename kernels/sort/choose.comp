#version 460
// Decides on the shortcut: to sort on the top digits alone, and leave the rest to finish.comp. That
// needs short segments (keys with the same top digits) with evenly spread keys. The totals only
// give an estimate of both, so finish.comp checks.
#include "sort/digits.glsl"
#include "sort/totals.glsl"
#include "sort/schedule.glsl"

// For each pass, the share of the keys that have its commonest digit.
shared float commonest_share[PASSES];
// Whether its totals vary no more than those of random keys with a few copies each.
shared bool looks_random[PASSES];

void describe_pass(uint pass) {
  float mean = float(item_count()) / RADIX, squares = 0, most = 0;
  for (uint first = 0; first < RADIX; first += SUBGROUP) {
    float count = total_of(pass, first + lane_index());
    most = max(most, count);
    squares += (count - mean) * (count - mean);
  }
  most = subgroup_max(most);
  squares = subgroup_sum(squares);
  if (lane_index() != 0) return;
  commonest_share[pass] = most / max(item_count(), 1);
  looks_random[pass] = squares <= 4 * mean * RADIX;
}

struct Shortcut {
  uint passes;  // a bit for each, or 0 for no shortcut
  uint bits;    // that they leave in order, with those of any constant digits
  uint longest_segment;
};

Shortcut find_shortcut(uint moving) {
  float segment = item_count() * commonest_share[PASSES - 1];
  // finish.comp needs two digits in order at the least, and two more to spread the keys by.
  for (uint lowest = PASSES - 2; lowest >= 2; --lowest) {
    uint passes = moving >> lowest << lowest;
    if (bitCount(passes) > TOP_SCATTERS) break;
    segment *= commonest_share[lowest];
    // With room for chance, which matters most where segments are short.
    uint longest = uint(1.2 * segment) + FINISH_WINDOW / 40 + 1;
    bool is_spread = looks_random[lowest - 1] && looks_random[lowest - 2];
    bool pays = is_spread && longest <= FINISH_WINDOW / 2;
    // MISJUDGE is a test of giving up.
    if (passes != 0 && (pays || MISJUDGE == 1)) {
      return Shortcut(passes, (PASSES - lowest) * DIGIT_BITS, min(longest, FINISH_WINDOW / 2));
    }
  }
  return Shortcut(0, 0, 0);
}

void main() {
  uint moving = passes_that_move();
  for (uint pass = subgroup_index(); pass < PASSES; pass += SUBGROUPS) describe_pass(pass);
  barrier();
  Shortcut shortcut = find_shortcut(moving);
  schedule_whole_sort(shortcut.passes != 0 ? 0 : moving);
  for (uint turn = thread_index(); turn < TOP_SCATTERS; turn += WORKGROUP) {
    set_grid(turn, scatter_groups(turn < bitCount(shortcut.passes)));
  }
  if (!is_first_thread()) return;
  uint stride = FINISH_WINDOW - shortcut.longest_segment;
  if (stride >= 32) stride -= stride % 32;  // whole cache lines
  set_grid(FINISH_GRID, shortcut.passes != 0 ? ceil_div(item_count(), stride) : 0);
  table(TOP_PASSES) = shortcut.passes;
  table(TOP_BITS) = shortcut.bits;
  table(FINISH_STRIDE) = stride;
  table(DEFERRED_PASSES) = moving;
}
