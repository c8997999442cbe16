// The alternative to the look-back for small sorts: a tile adds up the earlier tiles' own counts in
// one round of loads. When all tiles run at once that is faster, because an inclusive count takes
// several round trips to reach the last tile.
//
// Tiles form blocks of LOOK_BACK_DEPTH. In each scatter, a block has one row of states to which all
// tiles of the earlier blocks add their counts, followed by one row for each of its own tiles.
//
// Reads and writes: the states in args.tables
// Needs: LOOK_BACK_DEPTH, GATHER_COUNT_BITS, GATHER_ROWS, PATIENCE, STALL, TABLE_STATES
#ifndef SORT_ONESWEEP_GATHER_GLSL
#define SORT_ONESWEEP_GATHER_GLSL

#include "sort/common/tables.glsl"
#include "sort/onesweep/recount.glsl"

const uint BLOCK_TILES = LOOK_BACK_DEPTH;

// A state has a count in its low bits, and above them the number of tiles that the count covers, so
// a sum of states shows whether it is complete. The host uses gather only where both fit.
const uint ONE_TILE = 1u << GATHER_COUNT_BITS;

Address block_states(Pass pass, uint block, uint digit) {
  uint row = (block * PASSES + pass.earlier_scatters) * GATHER_ROWS;
  return table_from(TABLE_STATES + row * RADIX + digit);
}
#define own_state(pass, tile, digit) \
  Words(block_states(pass, tile / BLOCK_TILES, digit)).at[(1 + tile % BLOCK_TILES) * RADIX]

void publish_count(Tile tile, uint digit, uint count) {
#if STALL
  // This tests the fall-back: every STALL-th tile seems never to run.
  if ((tile.index + 1) % STALL == 0) return;
#endif
  if (is_digit(digit)) {
    STORE_RELAXED(own_state(tile.pass, tile.index, digit), ONE_TILE | count);
    uint next_block = tile.index / BLOCK_TILES + 1;
    [[dont_unroll]] for (uint block = next_block; block * BLOCK_TILES < tile_count(); ++block) {
      atomicAdd(Words(block_states(tile.pass, block, digit)).at[0], ONE_TILE | count);
    }
  }
}

uint sum_of_earlier_states(Tile tile, uint digit) {
  Words states = Words(block_states(tile.pass, tile.index / BLOCK_TILES, digit));
  uint rows[BLOCK_TILES];
  [[unroll]] for (uint row = 0; row < BLOCK_TILES; ++row) {
    rows[row] = LOAD_RELAXED(states.at[row * RADIX]);
  }
  // The sum starts from the last load. NVIDIA's compiler would otherwise wait for each load before
  // it issues the next.
  uint sum = 0;
  [[unroll]] for (int row = LOOK_BACK_DEPTH - 1; row >= 0; --row) {
    sum = mix(0u, sum + rows[row], row <= tile.index % BLOCK_TILES);
  }
  return sum;
}

// The fall-back visits the earlier tiles one by one, and recounts those that have not published.
uint count_without_waiting(Tile tile, uint digit) {
  uint earlier = 0;
  [[dont_unroll]] for (uint other = 0; other < tile.index; ++other) {
    uint state = LOAD_RELAXED(own_state(tile.pass, other, digit));
    if (first_lane(subgroup_ballot(state == 0)) < SUBGROUP) {
      recount_tile(tile, other);
      state = my_counter(digit);
    }
    earlier += state % ONE_TILE;
  }
  return earlier;
}

uint count_in_earlier_tiles(Tile tile, uint my_digit, uint count) {
  // A subgroup with any digit stays together for the ballots: its spare lanes repeat other digits,
  // and no branch from here on depends on the lane (see lib/subgroup.glsl).
  if (!is_digit(my_digit - lane_index())) return 0;
  uint digit = my_digit % RADIX;
  for (uint polls = 0; polls <= PATIENCE; ++polls) {
    uint sum = sum_of_earlier_states(tile, digit);
    bool is_incomplete = sum / ONE_TILE != tile.index;
    if (first_lane(subgroup_ballot(is_incomplete)) == SUBGROUP) return sum % ONE_TILE;
  }
  return count_without_waiting(tile, digit);
}

#endif
