#version 460
// One pass of Onesweep (Adinets and Merrill, 2022): tiles learn what earlier tiles hold by looking
// back, with a bounded wait and a fall-back as in lib/lookback.glsl, but for each digit on its own.
#include "sort/scatter.glsl"

// A state is a count under two flags. 0 means that the tile has not published yet.
const uint OF_TILE = 1u << 30, INCLUSIVE = 1u << 31, COUNT = OF_TILE - 1;
// Each thread reads this many tiles' states at once. On the H100, more gain nothing.
const int WINDOW = 4;

#define state(tile, digit) \
  table(BINS + PASSES * RADIX + ((tile) * PASSES + args.pass) * RADIX + (digit))

void publish(uint tile, uint digit, uint flagged_count) {
#if STALL
  if (tile % STALL == 0) return;  // a test of the fall-back: these tiles seem never to run
#endif
  if (digit < RADIX) STORE_RELAXED(state(tile, digit), flagged_count);
}

void announce_count(uint tile, uint digit, uint count) { publish(tile, digit, OF_TILE | count); }

// Counts an earlier tile's digits into this subgroup's counters, which ranking has finished with.
// Lavapipe 26 counts a subgroup's barrier as the workgroup's, which breaks when only some subgroups
// come here. A CPU device runs a subgroup's lanes in lockstep, so there it takes none.
void recount_tile(uint tile) {
#if CPU_DEVICE
  for (uint digit = lane_index(); digit < RADIX; digit += SUBGROUP) my_counter(digit) = 0;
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

uint count_in_earlier_tiles(uint tile, uint digit, uint count) {
  uint earlier = 0, polls = 0;
  int next = digit < RADIX ? int(tile) - 1 : -1;  // the newest tile not yet in `earlier`
  while (subgroup_any(next >= 0)) {
    uint window[WINDOW];
    [[unroll]] for (int back = 0; back < WINDOW; ++back) {
      window[back] = 0;
      if (next >= back) window[back] = LOAD_RELAXED(state(next - back, digit));
    }
    polls = next >= 0 && window[0] == 0 ? polls + 1 : 0;
    bool usable = true;
    [[unroll]] for (int back = 0; back < WINDOW; ++back) {
      usable = usable && window[back] != 0 && next >= 0;
      if (usable) {
        earlier += window[back] & COUNT;
        next = window[back] >= INCLUSIVE ? -1 : next - 1;
      }
    }
    uint impatient = first_lane(subgroup_ballot(polls > PATIENCE));
    if (impatient < SUBGROUP) {
      int missing = int(subgroup_shuffle(next, impatient));
      recount_tile(missing);
      if (next == missing) {
        earlier += my_counter(digit);
        next -= 1;
        polls = 0;
      }
    }
  }
  publish(tile, digit, INCLUSIVE | (earlier + count));
  return earlier;
}

shared uint ticket;

void main() {
  if (tile_index() >= tile_count()) return;
  // If no pass would move a key, the last one still runs, as the copy to the output.
  uint moving = PASSES == 1 ? 0 : table(MOVING_PASSES);
  if (moving == 0) moving = 1u << (PASSES - 1);
  if ((moving >> args.pass & 1) == 0) return;
#if TICKET
  if (is_first_thread()) ticket = atomicAdd(table(TICKETS + args.pass), 1);
  barrier();
  scatter_tile(ticket, moving);
#else
  scatter_tile(tile_index(), moving);
#endif
}
