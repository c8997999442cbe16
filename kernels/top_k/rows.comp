#version 460
// Finds the best few items of short rows, in registers. TEAM neighbouring lanes share a row.
//
// Each lane keeps its BEST best entries in order. It sorts the next BEST with a network, and pairs the best of one
// list with the worst of the other. The winners are the best of both, and they rise and then fall, so a short
// network sorts them. The team's lanes then merge their lists in the same way. The time does not depend on the keys.
//
// Reads:  args.source, args.k
// Writes: args.result, args.result_index
// Needs:  ROW; TEAM and BEST, which are powers of two; SORTING_NETWORK and BITONIC_NETWORK for BEST entries; ITEMS,
//         a multiple of BEST that a lane loads at once; and the macros of entries.glsl and lib/tile.glsl
#include "lib/tile.glsl"
#include "top_k/entries.glsl"

const uint TEAMS = WORKGROUP / TEAM, TURN = TEAM * ITEMS;

Entry best[BEST];

void sort_list(inout Entry mine[BEST]) { SORTING_NETWORK }

void merge_into_best(Entry others[BEST]) {
  Entry mine[BEST];
  [[unroll]] for (uint rank = 0; rank < BEST; ++rank) mine[rank] = better_of(best[rank], others[BEST - 1 - rank]);
  BITONIC_NETWORK
  best = mine;
}

// The row's vectors are striped over the team.
uint index_in_row(uint turn, uint item) {
  return turn * TURN + (item / VECTOR * TEAM + lane_index() % TEAM) * VECTOR + item % VECTOR;
}

// A whole row is whole vectors.
void load_from_whole_row(Address row, uint turn, out Entry entries[ITEMS]) {
  [[unroll]] for (uint first = 0; first < ITEMS; first += VECTOR) {
    uint index = index_in_row(turn, first);
    bool is_in_row = ROW % TURN == 0 || index < ROW;
    Vector vector = LOAD_VECTOR(row, (is_in_row ? index : 0) / VECTOR);
    [[unroll]] for (uint i = 0; i < VECTOR; ++i) {
      Entry entry = entry_of(element_in(vector, i), index + i);
      entries[first + i] = is_in_row ? entry : LAST_ENTRY;
    }
  }
}

void load_entries(Address row, uint size, uint turn, out Entry entries[ITEMS]) {
  if (size == ROW) {
    load_from_whole_row(row, turn, entries);
    return;
  }
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    uint index = index_in_row(turn, item);
    entries[item] = LAST_ENTRY;
    if (index < size) entries[item] = entry_of(LOAD_ITEM(row, index), index);
  }
}

void take_turn(Address row, uint size, uint turn, bool is_first) {
  Entry entries[ITEMS];
  load_entries(row, size, turn, entries);
  [[unroll]] for (uint first = 0; first < ITEMS; first += BEST) {
    Entry list[BEST];
    [[unroll]] for (uint i = 0; i < BEST; ++i) list[i] = entries[first + i];
    sort_list(list);
    if (is_first && first == 0) {
      best = list;
    } else {
      merge_into_best(list);
    }
  }
}

void merge_team() {
  [[dont_unroll]] for (uint distance = 1; distance < TEAM; distance *= 2) {
    Entry others[BEST];
    UNROLL for (uint rank = 0; rank < BEST; ++rank) {
      UNROLL for (uint word = 0; word <= ELEMENT_WORDS; ++word) {
        others[rank][word] = subgroup_shuffle(best[rank][word], lane_index() ^ distance);
      }
    }
    merge_into_best(others);
  }
}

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
    uint team = at / BEST, rank = at % BEST, place = (tile_index() * TEAMS + team) * args.k + rank;
    Entry entry;
    [[unroll]] for (uint word = 0; word <= ELEMENT_WORDS; ++word) entry[word] = results[word][team * STRIDE + rank];
    if (rank >= args.k || entry.x == LAST_ENTRY.x) continue;
    STORE_ITEM(args.result, place, element_of(entry));
    Words(args.result_index).at[place] = entry.x;
  }
}

void main() {
  uint rows = ceil_div(item_count(), ROW), my_row = tile_index() * TEAMS + thread_index() / TEAM;
  if (tile_index() * TEAMS >= rows) return;
  Address row = advance(args.source, my_row * ROW * ITEM_BYTES);
  uint size = my_row < rows ? min(item_count() - my_row * ROW, ROW) : 0;
  take_turn(row, size, 0, true);
  [[dont_unroll]] for (uint turn = 1; turn * TURN < ROW; ++turn) take_turn(row, size, turn, false);
  merge_team();
  store_results();
}
