#version 460
// Reduces each segment. A tile scans its items, and a segment's total is then the result at its last
// item. The tile that has this item writes the total, and only that tile needs a carry, so the tiles
// inside a long segment never wait.
//
// Reads:  args.source, and what carry.glsl and window.glsl read
// Writes: args.result; with OP_INDEXED, args.result_index
// Needs:  the macros of carry.glsl but INCLUSIVE and GATHER
#define INCLUSIVE 1
#define GATHER 1
#define GATHER_BATCH 8
#include "segments/carry.glsl"
#include "segments/totals.glsl"

// The tile with each subgroup's part scanned by itself, in one plane for each word of a Value.
shared uint scanned[VALUE_WORDS * TILE];

// The items of a vector lie apart, so that neighbouring lanes store to neighbouring banks.
uint slot_of(uint vector, uint index) { return index * (TILE / VECTOR) + vector; }

void keep_scanned(uint item, Value result) {
  uint slot = slot_of(place_in_tile(0) / VECTOR + item / VECTOR * SUBGROUP, item % VECTOR);
  [[unroll]] for (uint word = 0; word < VALUE_WORDS; ++word) {
    scanned[word * TILE + slot] = WORD_OF(result, word);
  }
}

// Of those of a segment's items that lie in this tile. It has some, and it ends here.
Value total_in_tile(uint start, uint end) {
  uint last = end - 1 - window.begin;
  Value total;
  [[unroll]] for (uint word = 0; word < VALUE_WORDS; ++word) {
    WORD_OF(total, word) = scanned[word * TILE + slot_of(last / VECTOR, last % VECTOR)];
  }
  uint part = last / (SUBGROUP * ITEMS);
  bool starts_in_part = start >= window.begin + part * SUBGROUP * ITEMS;
  return combine(after_subgroups(IDENTITY, starts_in_part ? 0 : part), total);
}

void store_whole_segments() {
  uint segment = window.first_segment + thread_index();
  for (; segment < window.end_segment; segment += WORKGROUP) {
    uint start = segment_start(segment), end = segment_start(segment + 1);
    if (end > window.end) break;
    store_total(segment, start, start == end ? IDENTITY : total_in_tile(start, end));
  }
}

// The segments from `first` on start at the count, so they lie in no tile.
void store_empty_segments(uint first) {
  for (uint segment = first + thread_index(); segment < segment_count(); segment += WORKGROUP) {
    store_total(segment, 0, IDENTITY);
  }
}

#if LOOKS_BACK
void publish_tail(uint tile) {
  if (is_first_thread()) publish(tile, TOTAL, after_subgroups(IDENTITY, SUBGROUPS));
}
// Only the first subgroup is sure to get it.
Value find_carry(uint tile) { return is_carry_short() ? short_carry() : gather_totals(tile); }
#else
void publish_tail(uint tile) {}
Value find_carry(uint tile) { return known_carry(tile); }
#endif

void work_on_tile(uint tile) {
  start_tile(tile);
  barrier();
  scan_subgroup_part();
  barrier();
  publish_tail(tile);
  if (window.carried_end > window.end) return;

  store_whole_segments();
  if (window.end == item_count()) store_empty_segments(window.end_segment);
  if (window.carried_end == window.begin) return;
  Value carry = find_carry(tile);
  if (thread_index() != 0) return;
  store_total(window.first_segment - 1, window.carried_start,
              combine(carry, total_in_tile(window.carried_start, window.carried_end)));
}

void main() {
  if (item_count() == 0 && tile_index() == 0) store_empty_segments(0);
  take_tiles();
}
