// What the reductions do with a tile, a partial result and the final one.
//
// Reads:  args.source; the partials that its caller names
// Writes: args.result; with OP_INDEXED, args.result_index; those partials
// Needs:  PARTIAL_WORDS, and the macros of lib/operator.glsl and lib/tile.glsl
#ifndef REDUCE_PARTIALS_GLSL
#define REDUCE_PARTIALS_GLSL

#define STORES_NO_TILES 1
#include "lib/operator.glsl"
#include "lib/tile.glsl"
#include "lib/workgroup.glsl"

#if !COMMUTES
#error "the reductions combine items out of order, so their operator must commute"
#endif

// The total of this thread's items in a tile of args.source.
Value thread_total(uint tile) {
  Element items[ITEMS];
  load_tile(args.source, tile, INITIAL, items);
#if OP_INDEXED
  // A thread's items are in the order of their indices, so the keys alone find the first best one.
  Element best = items[0];
  uint best_item = 0;
  UNROLL for (uint item = 1; item < ITEMS; ++item) {
    bool is_better = is_below(to_key(items[item]), to_key(best));
    best = is_better ? items[item] : best;
    best_item = is_better ? item : best_item;
  }
  uint place = place_in_tile(best_item);
  bool is_padding = place >= item_count() - tile * TILE;
  return combine(IDENTITY, to_value(best, is_padding ? ~0u : tile * TILE + place));
#else
  Value total = IDENTITY;
  UNROLL for (uint item = 0; item < ITEMS; ++item) total = combine(total, to_value(items[item], 0));
  return total;
#endif
}

// The same for every `stride`-th tile from `first` on.
Value thread_total_of_tiles(uint first, uint stride) {
  Value total = IDENTITY;
  uint tiles = tile_count();
  for (uint tile = first; tile < tiles; tile += stride) total = combine(total, thread_total(tile));
  return total;
}

// Partials are accessed atomically, so that one dispatch can both write and read them.
void store_partial(Address partials, uint index, Value value) {
  [[unroll]] for (uint word = 0; word < VALUE_WORDS; ++word) {
    STORE_RELAXED(Words(partials).at[PARTIAL_WORDS * index + word], WORD_OF(value, word));
  }
}

Value load_partial(Address partials, uint index) {
  Value value;
  [[unroll]] for (uint word = 0; word < VALUE_WORDS; ++word) {
    WORD_OF(value, word) = LOAD_RELAXED(Words(partials).at[PARTIAL_WORDS * index + word]);
  }
  return value;
}

// The total of this thread's share of the partials from `first` up to `end`.
Value thread_total_of_partials(Address partials, uint first, uint end) {
  Value total = IDENTITY;
  for (uint index = first + thread_index(); index < end; index += WORKGROUP) {
    total = combine(total, load_partial(partials, index));
  }
  return total;
}

void store_result(Value total) {
  if (!is_first_thread()) return;
  STORE_ITEM(args.result, 0, to_element(total));
#if OP_INDEXED
  Words(args.result_index).at[0] = index_of(total);
#endif
}

#endif
