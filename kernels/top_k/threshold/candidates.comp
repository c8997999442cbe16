#version 460
// Lists the candidates, in any order. The thresholds of the two lists are the STRICT_RANK-th and the LENIENT_RANK-th of
// the teams' best samples. Every workgroup finds the same ones by itself, while its first tile arrives.
//
// Reads:  args.source; with PRESAMPLE, args.samples
// Writes: the lists. Candidates that do not fit there are only counted.
// Needs:  PRESAMPLE, STRICT_RANK, LENIENT_RANK, and the macros of what it includes
#define STORES_NO_TILES 1
#include "lib/tile.glsl"
#include "top_k/threshold/lists.glsl"
#include "top_k/threshold/samples.glsl"

shared Entry team_bests[TEAMS], thresholds[2];
// For each list: how many candidates the tile has, and where they go.
shared uint tile_sizes[2], tile_starts[2];

Element items[ITEMS];

// The padding has the worst key, and its indices put it after any item with that key.
void load_items(uint tile, out Element loaded[ITEMS]) { load_tile(args.source, tile, element_of(LAST_ENTRY), loaded); }
Entry my_entry(uint tile, uint item) { return entry_of(items[item], tile * TILE + place_in_tile(item)); }

// The members of a team take turns at comparing the other teams' bests with theirs.
uint rank_among_teams(Entry best) {
  uint member = thread_index() % TEAM, rank = 0;
  if (member == 0) team_bests[thread_index() / TEAM] = best;
  barrier();
  for (uint first = 0; first < TEAMS; first += TEAM) {
    rank += uint(precedes(team_bests[min(first + member, TEAMS - 1)], best)) & uint(first + member < TEAMS);
  }
  UNROLL for (uint distance = 1; distance < TEAM; distance *= 2) rank += subgroup_shuffle(rank, lane_index() ^ distance);
  return rank + 1;
}

// No threshold is worse than the worst possible item, so no padding reaches one.
void find_thresholds() {
#if PRESAMPLE
  Entry best = load_entry(args.samples, thread_index());
#else
  Entry best = best_sample(thread_index(), 0, 1);
#endif
  best = best_of_lanes(best, TEAM);
  uint rank = rank_among_teams(best);
  Entry worst_item = LAST_ENTRY;
  worst_item.x = item_count() - 1;
  if (thread_index() % TEAM == 0) {
    if (rank == STRICT_RANK) thresholds[FAVOURITES] = better_of(best, worst_item);
    if (rank == LENIENT_RANK) thresholds[RESERVES] = better_of(best, worst_item);
  }
  barrier();
}

// The workgroup takes the places of all a tile's candidates at once, since atomics on one word of memory are slow.
void list_candidates(uint tile, uint turn, Entry strict, Entry lenient) {
  uint count = 0, favourites = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) count += uint(!precedes(lenient, my_entry(tile, item)));
  uvec2 positions;
  if (count != 0) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) favourites += uint(!precedes(strict, my_entry(tile, item)));
    positions = uvec2(atomicAdd(tile_sizes[FAVOURITES], favourites), atomicAdd(tile_sizes[RESERVES], count - favourites));
  }
  barrier();
  uint list = gl_LocalInvocationIndex;
  if (list <= RESERVES && tile_sizes[list] != 0) {
    tile_starts[list] = atomicAdd(list_size(turn, list), tile_sizes[list]);
    tile_sizes[list] = 0;
  }
  barrier();
  if (count != 0) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      Entry entry = my_entry(tile, item);
      if (precedes(lenient, entry)) continue;
      list = uint(precedes(strict, entry));
      uint position = tile_starts[list] + (list == RESERVES ? positions.y : positions.x);
      if (position < MOST_CANDIDATES) store_entry(args.candidates, place_in(list, position), entry);
      positions += uvec2(1 - list, list);
    }
  }
}

void main() {
  uint tile = tile_index(), turn = whose_turn;
  if (tile == 0 && is_first_thread()) list_size(1 - turn, FAVOURITES) = list_size(1 - turn, RESERVES) = 0;
  if (tile >= tile_count()) return;
  if (is_first_thread()) tile_sizes[FAVOURITES] = tile_sizes[RESERVES] = 0;
  load_items(tile, items);
  find_thresholds();
  Entry strict = thresholds[FAVOURITES], lenient = thresholds[RESERVES];
  for (; tile < tile_count(); tile += group_count()) {
    // The next tile arrives while this one waits for its places.
    Element next_items[ITEMS];
    bool has_next = tile + group_count() < tile_count();
    if (has_next) load_items(tile + group_count(), next_items);
    list_candidates(tile, turn, strict, lenient);
    if (has_next) items = next_items;
  }
}
