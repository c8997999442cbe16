#version 460
// Groups each tile's items by bin, and writes the tile back whole, so every store is coalesced. A bin's
// items come in any order. With KEEPS_MOVES, each therefore gets 16 bits that say how far it moved.
//
// Reads:  its source, and what bins.glsl reads; with several parts, args.tiles
// Writes: its target, which may be its source; with KEEPS_MOVES, args.moves; the tile's row of
//         args.tile_starts; and args.bin_starts, to which it adds that row
// Needs:  ROW, KEEPS_MOVES, and the macros of what it includes
#include "sort/sample_sort/bins.glsl"
#include "sort/sample_sort/control.glsl"

// An argsort's moves stand for its indices.
const bool MOVES_VALUES = SORT_VALUE_WORDS != 0 && INDEX_VALUES == 0;
const uint COUNTERS_EACH = (ROW + WORKGROUP - 1) / WORKGROUP;

Tile my_tile() {
#if PARTS == 1
  return tile_of_input(tile_index());
#else
  uvec4 tile = Quads(args.tiles).at[tile_index()];
  return Tile(tile_index(), tile.x, tile.y, tile.z);
#endif
}

// Stores the low halves of the stage's first `count` words, as one row of a table.
void store_low_halves(Address table, uint row, uint count) {
  Words target = Words(advance(table, 2 * row * count + 4 * thread_index()));
  UNROLL for (uint first = 0; first < count / 2; first += WORKGROUP) {
    uint at = 2 * (first + thread_index());
    if (at < count) target.at[first] = halves(low_half(stage[at]), stage[at + 1]);
  }
}

// A bin starts in its part at the sum of where it starts in each tile.
void store_starts(Tile tile) {
  store_low_halves(args.tile_starts, tile.index, ROW);
  UNROLL for (uint first = 0; first < ROW; first += WORKGROUP) {
    uint bin = first + thread_index();
    if (bin < ROW) atomicAdd(Words(args.bin_starts).at[tile.part * ROW + bin], low_half(stage[bin]));
  }
}

void main() {
  if (tile_index() >= control(CONTROL_GROUP_TILES)) return;
  Tile tile = my_tile();
  Element keys[ITEMS];
  SortValue values[ITEMS];
  uint ranks[ITEMS];
  load_keys(tile, keys);
  clear_counters(COUNTERS_EACH);
  find_bins(tile, keys, ranks);
  EACH_ITEM ranks[item] = arrive_at(ranks[item]);
  if (MOVES_VALUES) load_values(tile, values);
  barrier();
  scan_counters(COUNTERS_EACH);
  barrier();
  store_starts(tile);
  EACH_ITEM ranks[item] = low_half(stage[low_half(ranks[item])]) + high_half(ranks[item]);

  uint first = tile.index * TILE + striped_index(0);
  reorder(keys, ranks);
  EACH_ITEM key_out(first, item * SUBGROUP) = keys[item];
  if (MOVES_VALUES) {
    reorder(values, ranks);
    EACH_ITEM value_out(first, item * SUBGROUP) = values[item];
  }
#if KEEPS_MOVES
  uint moves[ITEMS];
  EACH_ITEM moves[item] = striped_index(item) - ranks[item];
  stage_at_ranks(moves, ranks);
  store_low_halves(args.moves, tile.index, TILE);
#endif
}
