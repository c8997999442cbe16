#version 460
// Finds the best few items of short rows, in registers. TEAM neighbouring lanes share a row.
//
// Each lane keeps its BEST best entries in order. It sorts the next BEST with a network, and pairs the best of one
// list with the worst of the other. The winners are the best of both, and they rise and then fall, so a short
// network sorts them. The team's lanes then merge their lists in the same way. The time does not depend on the keys.
//
// The networks bound the speed. So each family of SIBLINGS neighbouring items competes as one entry, with its best key.
// The best items all belong to the best families, whose members are read again and compete once more.
//
// Reads:  args.source, args.k
// Writes: args.result, args.result_index
// Needs:  ROW; TEAM, BEST and SIBLINGS, which are powers of two; SORTING_NETWORK and BITONIC_NETWORK for BEST entries;
//         ITEMS, a multiple of BEST * SIBLINGS that a lane loads at once; and the macros of entries.glsl and lib/tile.glsl
#include "lib/tile.glsl"
#include "top_k/entries.glsl"

const uint TEAMS = WORKGROUP / TEAM, TURN = TEAM * ITEMS, PIECE = max(VECTOR, SIBLINGS);
// What a place past the row's end has. Its index puts it after any item with this key.
const Element WORST_KEY = Element(~0u);

Entry best[BEST];

void merge_into_best(Entry others[BEST]) {
  Entry mine[BEST];
  [[unroll]] for (uint rank = 0; rank < BEST; ++rank) mine[rank] = better_of(best[rank], others[BEST - 1 - rank]);
  BITONIC_NETWORK
  best = mine;
}

void take_list(Entry mine[BEST], bool is_first) {
  SORTING_NETWORK
  if (is_first) {
    best = mine;
  } else {
    merge_into_best(mine);
  }
}

// The row's pieces are striped over the team.
uint index_in_row(uint turn, uint item) {
  return turn * TURN + (item / PIECE * TEAM + lane_index() % TEAM) * PIECE + item % PIECE;
}

Element key_at(Address row, uint size, uint index) {
  Element key = to_key(LOAD_ITEM(row, min(index, size - 1)));
  return index < size ? key : WORST_KEY;
}

// A whole row is whole vectors.
void load_from_whole_row(Address row, uint turn, out Element keys[ITEMS]) {
  [[unroll]] for (uint first = 0; first < ITEMS; first += VECTOR) {
    uint index = index_in_row(turn, first);
    bool is_in_row = ROW % TURN == 0 || index < ROW;
    Vector vector = LOAD_VECTOR(row, (is_in_row ? index : 0) / VECTOR);
    [[unroll]] for (uint i = 0; i < VECTOR; ++i) {
      Element key = to_key(element_in(vector, i));
      keys[first + i] = is_in_row ? key : WORST_KEY;
    }
  }
}

void take_turn(Address row, uint size, uint turn, bool is_first) {
  Element keys[ITEMS];
  if (size == ROW) {
    load_from_whole_row(row, turn, keys);
  } else {
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) keys[item] = key_at(row, size, index_in_row(turn, item));
  }
  [[unroll]] for (uint first = 0; first < ITEMS; first += BEST * SIBLINGS) {
    Entry families[BEST];
    [[unroll]] for (uint i = 0; i < BEST; ++i) {
      uint eldest = first + i * SIBLINGS;
      Element key = keys[eldest];
      [[unroll]] for (uint item = eldest + 1; item < eldest + SIBLINGS; ++item) {
        Element other = keys[item];
        key = is_below(other, key) ? other : key;
      }
      families[i] = Entry(index_in_row(turn, eldest), key);
    }
    take_list(families, is_first && first == 0);
  }
}

// Merges the lists of each block of so many lanes.
void merge_lanes(uint lanes) {
  [[dont_unroll]] for (uint distance = 1; distance < lanes; distance *= 2) {
    Entry others[BEST];
    UNROLL for (uint rank = 0; rank < BEST; ++rank) others[rank] = entry_of_lane(best[rank], lane_index() ^ distance);
    merge_into_best(others);
  }
}

// Replaces the best families with their best members. The families' first members make one list, their second members
// another, and so on, and the team's lanes share those lists.
void take_members(Address row, uint size) {
  const uint LANES = min(TEAM, SIBLINGS);
  Entry families[BEST] = best;
  [[unroll]] for (uint first = 0; first < SIBLINGS; first += LANES) {
    Entry members[BEST];
    [[unroll]] for (uint rank = 0; rank < BEST; ++rank) {
      uint index = families[rank].x + first + lane_index() % LANES;
      members[rank] = Entry(index, key_at(row, size, index));
    }
    take_list(members, first == 0);
  }
  merge_lanes(LANES);
}

uint size_of_row(uint row) { return row < ceil_div(item_count(), ROW) ? min(item_count() - row * ROW, ROW) : 0; }

// The results pass through here so that their stores are coalesced. An odd stride avoids bank conflicts.
const uint STRIDE = BEST | 1;
shared uint results[ELEMENT_WORDS + 1][TEAMS * STRIDE];

void store_results() {
  if (lane_index() % TEAM == 0) {
    [[unroll]] for (uint rank = 0; rank < BEST; ++rank) {
      [[unroll]] for (uint word = 0; word <= ELEMENT_WORDS; ++word) {
        results[word][thread_index() / TEAM * STRIDE + rank] = best[rank][word];
      }
    }
  }
  barrier();
  for (uint at = thread_index(); at < TEAMS * BEST; at += WORKGROUP) {
    uint team = at / BEST, rank = at % BEST, row = tile_index() * TEAMS + team;
    Entry entry;
    [[unroll]] for (uint word = 0; word <= ELEMENT_WORDS; ++word) entry[word] = results[word][team * STRIDE + rank];
    if (rank < min(args.k, size_of_row(row))) store_result(row * args.k + rank, entry);
  }
}

void main() {
  if (size_of_row(tile_index() * TEAMS) == 0) return;
  // Spare teams repeat the last row.
  uint my_row = min(tile_index() * TEAMS + thread_index() / TEAM, (item_count() - 1) / ROW), size = size_of_row(my_row);
  Address row = advance(args.source, my_row * ROW * ITEM_BYTES);
  take_turn(row, size, 0, true);
  [[dont_unroll]] for (uint turn = 1; turn * TURN < ROW; ++turn) take_turn(row, size, turn, false);
  merge_lanes(TEAM);
  if (SIBLINGS > 1) take_members(row, size);
  store_results();
}
