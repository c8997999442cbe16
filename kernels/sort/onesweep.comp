#version 460
// One pass of Onesweep (Adinets and Merrill, 2022): tiles learn what earlier tiles hold by looking
// back, with a bounded wait and a fall-back as in lib/lookback.glsl, but for each digit on its own.
#include "sort/scatter.glsl"
#include "sort/totals.glsl"

// A state is a count under two flags, with neither set until the tile has published. Every second
// scatter flips INCLUSIVE, so that the states of the one before read as unpublished, uncleared.
const uint OF_TILE = 1u << 30, INCLUSIVE = 1u << 31, COUNT = OF_TILE - 1;
uint earlier_scatters;
uint flipped(uint state) { return state ^ earlier_scatters << 31; }

Words states_from(int tile, uint digit) {
  return Words(advance(args.tables, 4 * (STATES + tile * RADIX + digit)));
}

void publish(uint tile, uint digit, uint flagged_count) {
  if (is_digit(digit)) STORE_RELAXED(states_from(int(tile), digit).at[0], flipped(flagged_count));
}

// The first tile's state is inclusive from the start, so nothing before it is ever used.
void announce_count(uint tile, uint digit, uint count) {
  publish(tile, digit, (tile == 0 ? INCLUSIVE : OF_TILE) | count);
}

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

// Adds the states of up to WINDOW tiles from `next` back, as far as they are published, and moves
// `next` past them. Their flags pile up above COUNT. Returns whether there was any.
bool add_window(uint digit, inout int next, inout uint earlier) {
  // The walk starts from the last load. Else NVIDIA's compiler waits for each before the next.
  Words oldest = states_from(next - (WINDOW - 1), digit);
  uint window[WINDOW];
  [[unroll]] for (int index = 0; index < WINDOW; ++index) {
    window[index] = LOAD_RELAXED(oldest.at[index * RADIX]);
#if STALL
    // A test of the fall-back: these tiles seem never to run.
    if (uint(next - (WINDOW - 1) + index) % STALL == 0) window[index] = flipped(0);
#endif
  }
  // It ends at the first state that is not just a tile's own.
  uint last = flipped(window[WINDOW - 1]);
  bool is_published = last >= OF_TILE;
  [[unroll]] for (int back = 1; back <= WINDOW; ++back) {
    bool goes_on = int(last) >= int(OF_TILE);
    earlier += mix(0u, last, goes_on);
    next -= int(goes_on);
    last = mix(last, back < WINDOW ? flipped(window[max(WINDOW - 1 - back, 0)]) : 0, goes_on);
  }
  if (last >= INCLUSIVE) {
    earlier += last;
    next = -1;
  }
  return is_published;
}

uint count_in_earlier_tiles(uint tile, uint digit, uint count) {
  uint earlier = 0;
  int next = is_digit(digit) ? int(tile) - 1 : -1;  // the newest tile not yet in `earlier`
  for (;;) {
    for (uint polls = 0; next >= 0 && polls <= PATIENCE;) {
      polls = add_window(digit, next, earlier) ? 0 : polls + 1;
    }
    uint impatient = first_lane(subgroup_ballot(next >= 0));
    if (impatient == SUBGROUP) break;
    int missing = int(subgroup_shuffle(next, impatient));
    recount_tile(missing);
    if (next == missing) {
      earlier += my_counter(digit);
      next -= 1;
    }
  }
  publish(tile, digit, INCLUSIVE | ((earlier & COUNT) + count));
  return earlier & COUNT;
}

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
