// Decoupled look-back for each digit. A thread walks back over the earlier tiles' states of its
// digit and adds up their counts, until it meets one that includes all the tiles before it.
//
// Reads and writes: the states in args.tables, one row for each tile
// Needs: LOOK_BACK_DEPTH, PATIENCE, STALL, TABLE_STATES
#ifndef SORT_ONESWEEP_LOOK_BACK_GLSL
#define SORT_ONESWEEP_LOOK_BACK_GLSL

#include "sort/common/tables.glsl"
#include "sort/onesweep/recount.glsl"

// A state is a count in the low 30 bits, with a flag that says what it counts: this tile alone, or
// this and all earlier tiles. Neither flag is set until the tile has published.
const uint OF_TILE = 1u << 30, INCLUSIVE = 1u << 31, COUNT = OF_TILE - 1;

// All scatters use the same rows, and each leaves every state inclusive. Every second scatter
// stores the INCLUSIVE bit inverted, so the previous scatter's states read as unpublished without a
// clear.
uint flipped(Pass pass, uint state) { return state ^ pass.earlier_scatters << 31; }

// `tile` may be negative: unused rows lie before the first tile's, so that no load needs a check.
Address states_from(int tile, uint digit) {
  return table_from(TABLE_STATES + tile * RADIX + digit);
}

void publish_state(Tile tile, uint digit, uint state) {
  if (is_digit(digit)) {
    STORE_RELAXED(Words(states_from(int(tile.index), digit)).at[0], flipped(tile.pass, state));
  }
}

// The first tile's state is inclusive from the start, so every walk ends there at the latest.
void publish_count(Tile tile, uint digit, uint count) {
  publish_state(tile, digit, (tile.index == 0 ? INCLUSIVE : OF_TILE) | count);
}

// This tests the fall-back: with STALL, every STALL-th tile seems never to run.
uint unless_stalled(Pass pass, int tile, uint state) {
#if STALL
  state = mix(state, flipped(pass, 0), uint(tile) % STALL == 0);
#endif
  return state;
}

// Loads the states of LOOK_BACK_DEPTH tiles from `next` back, adds those that are published to
// `earlier`, and moves `next` past them, or to -1 once the sum is complete. Their flags are added
// too, and the caller masks them off. Returns whether it made progress.
bool look_back_once(Pass pass, uint digit, inout int next, inout uint earlier) {
  // The oldest state is loaded first, so that the walk below starts from the last load. NVIDIA's
  // compiler would otherwise wait for each load before it issues the next.
  Words oldest = Words(states_from(next - (LOOK_BACK_DEPTH - 1), digit));
  uint states[LOOK_BACK_DEPTH];
  [[unroll]] for (int index = 0; index < LOOK_BACK_DEPTH; ++index) {
    states[index] = unless_stalled(pass, next - (LOOK_BACK_DEPTH - 1) + index,
                                   LOAD_RELAXED(oldest.at[index * RADIX]));
  }
  // The walk stops at the first state that is unpublished or inclusive. As a signed number an
  // inclusive state is negative, so one comparison rules out both.
  uint last = flipped(pass, states[LOOK_BACK_DEPTH - 1]);
  bool is_published = last >= OF_TILE;
  [[unroll]] for (int back = 1; back <= LOOK_BACK_DEPTH; ++back) {
    bool goes_on = int(last) >= int(OF_TILE);
    earlier += mix(0u, last, goes_on);
    next -= int(goes_on);
    uint older =
        back < LOOK_BACK_DEPTH ? flipped(pass, states[max(LOOK_BACK_DEPTH - 1 - back, 0)]) : 0;
    last = mix(last, older, goes_on);
  }
  if (last >= INCLUSIVE) {
    earlier += last;
    next = -1;
  }
  return is_published;
}

// The fall-back finishes the walks of the lanes that ran out of patience. The subgroup visits the
// earlier tiles one by one, and recounts those that have not published. Other subgroups may not
// come here, so no branch depends on the lane (see lib/subgroup.glsl).
uint finish_without_waiting(Tile tile, uint digit, int next, uint earlier) {
  for (int other; (other = subgroup_max(next)) >= 0;) {
    bool is_next = next == other;
    uint stored = LOAD_RELAXED(Words(states_from(other, digit)).at[0]);
    uint state = flipped(tile.pass, unless_stalled(tile.pass, other, stored));
    if (first_lane(subgroup_ballot(all(bvec2(is_next, state < OF_TILE)))) < SUBGROUP) {
      recount_tile(tile, other);
      state = my_counter(digit);
    }
    earlier += mix(0u, state, is_next);
    next = mix(next, mix(other - 1, -1, state >= INCLUSIVE), is_next);
  }
  return earlier;
}

uint count_in_earlier_tiles(Tile tile, uint digit, uint count) {
  uint earlier = 0;
  int next = is_digit(digit) ? int(tile.index) - 1 : -1;  // the newest tile not yet in `earlier`
  // The whole workgroup enters this loop together, so its lanes rejoin after it on any device.
  for (uint polls = 0; next >= 0 && polls <= PATIENCE;) {
    polls = look_back_once(tile.pass, digit, next, earlier) ? 0 : polls + 1;
  }
  earlier = finish_without_waiting(tile, digit % RADIX, next, earlier);
  publish_state(tile, digit, INCLUSIVE | ((earlier & COUNT) + count));
  return earlier & COUNT;
}

#endif
