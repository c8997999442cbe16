// A tile learns what the earlier tiles hold in one round of loads. While all tiles run at once,
// that beats a look-back, which takes several. Part of onesweep.comp.
//
// Tiles form blocks of WINDOW. In each scatter a block has a row of states for each of its tiles,
// after one row that all tiles of the earlier blocks add to.

// A state is a count, under the number of tiles that it covers. lookback.cpp keeps both in range.
const uint ONE_TILE = 1u << 23;

Words block_states(uint block, uint digit) {
  uint row = (block * PASSES + earlier_scatters) * (1 + WINDOW);
  return Words(advance(args.tables, 4 * (STATES + row * RADIX + digit)));
}
#define own_state(tile, digit) block_states(tile / WINDOW, digit).at[(1 + tile % WINDOW) * RADIX]

void announce_count(uint tile, uint digit, uint count) {
#if STALL
  if ((tile + 1) % STALL == 0) return;  // a test of the fall-back: these tiles seem never to run
#endif
  if (!is_digit(digit)) return;
  STORE_RELAXED(own_state(tile, digit), ONE_TILE | count);
  [[dont_unroll]] for (uint block = tile / WINDOW + 1; block * WINDOW < tile_count(); ++block) {
    atomicAdd(block_states(block, digit).at[0], ONE_TILE | count);
  }
}

uint sum_of_earlier_states(uint tile, uint digit) {
  Words states = block_states(tile / WINDOW, digit);
  uint rows[WINDOW];
  [[unroll]] for (uint row = 0; row < WINDOW; ++row) {
    rows[row] = LOAD_RELAXED(states.at[row * RADIX]);
  }
  // The sum starts from the last load. Else NVIDIA's compiler waits for each before the next.
  uint sum = 0;
  [[unroll]] for (int row = WINDOW - 1; row >= 0; --row) {
    sum = mix(0u, sum + rows[row], row <= tile % WINDOW);
  }
  return sum;
}

uint count_in_earlier_tiles(uint tile, uint my_digit, uint count) {
  if (!is_digit(my_digit - lane_index())) return 0;
  uint digit = my_digit % RADIX;
  for (uint polls = 0; polls <= PATIENCE; ++polls) {
    uint sum = sum_of_earlier_states(tile, digit);
    if (first_lane(subgroup_ballot(sum / ONE_TILE != tile)) == SUBGROUP) return sum % ONE_TILE;
  }
  uint earlier = 0;
  [[dont_unroll]] for (uint other = 0; other < tile; ++other) {
    uint state = LOAD_RELAXED(own_state(other, digit));
    if (first_lane(subgroup_ballot(state == 0)) < SUBGROUP) {
      recount_tile(other);
      state = my_counter(digit);
    }
    earlier += state % ONE_TILE;
  }
  return earlier;
}
