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
#include "segments/carry.glsl"

// The scanned tile, one plane for each word of a Value.
shared uint scanned[VALUE_WORDS * TILE];

void stage_scanned_tile() {
  UNROLL for (uint word = 0; word < VALUE_WORDS; ++word) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      scanned[word * TILE + place_in_tile(item)] = WORD_OF(values[item], word);
    }
  }
}

// Of the items in this tile, for a segment that ends at `end`.
Value total_up_to(uint end) {
  Value total;
  [[unroll]] for (uint word = 0; word < VALUE_WORDS; ++word) {
    WORD_OF(total, word) = scanned[word * TILE + end - 1 - window.begin];
  }
  return total;
}

void store_total(uint segment, uint start, Value total) {
  Elements(args.result).at[segment] = to_element(total);
#if OP_INDEXED
  Words(args.result_index).at[segment] = index_of(total) == ~0u ? ~0u : index_of(total) - start;
#endif
}

void store_whole_segments() {
  uint segment = window.first_segment + thread_index();
  for (; segment < window.end_segment; segment += WORKGROUP) {
    uint start = segment_start(segment), end = segment_start(segment + 1);
    if (end <= window.end) store_total(segment, start, start == end ? IDENTITY : total_up_to(end));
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
Value find_carry(uint tile) { return is_carry_short() ? short_carry(tile) : gather_totals(tile); }
#else
void publish_tail(uint tile) {}
Value find_carry(uint tile) { return known_carry(tile); }
#endif

void main() {
  if (item_count() == 0 && tile_index() == 0) store_empty_segments(0);
  if (tile_index() >= tile_count()) return;
  uint tile = start_tile();
  barrier();
  scan_subgroup_part();
  barrier();
  publish_tail(tile);
  if (window.carried_end > window.end) return;

  finish_tile_scan(IDENTITY);
  stage_scanned_tile();
  barrier();
  store_whole_segments();
  if (window.end == item_count()) store_empty_segments(window.end_segment);
  if (window.carried_end == window.begin) return;
  Value total = combine(find_carry(tile), total_up_to(window.carried_end));
  if (is_first_thread()) store_total(window.first_segment - 1, window.carried_start, total);
}
