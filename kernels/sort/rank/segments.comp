#version 460
// Sorts each segment of a small input in one dispatch. Each workgroup finds the ranks of its window's keys within
// their segments. Only its first and its last segment can have keys elsewhere, and so need ranks.glsl.
//
// Reads:  args.keys_in, and what items.glsl and segments/window.glsl read
// Writes: what items.glsl writes
// Needs:  the macros of items.glsl, ranks.glsl and segments/window.glsl, with WINDOW equal to OWNED
#include "segments/window.glsl"
#include "sort/rank/items.glsl"
#include "sort/rank/ranks.glsl"

// For the item at `index`, whose whole segment lies in the window.
void rank_alone(Window window, uint index) {
  uint segment = window.first_segment;
  for (uint end = window.end_segment; end - segment > 1;) {
    uint middle = (segment + end) / 2;
    bool is_later = segment_start(middle) > index;
    segment = is_later ? segment : middle;
    end = is_later ? middle : end;
  }
  uint start = segment_start(segment), end = segment_start(segment + 1), place = start;
  SortValue value = value_at(index, start);
  Element element = LOAD_ITEM(args.keys_in, index);
  for (uint other = start; other < end; ++other) {
    place += uint(precedes(to_key(LOAD_ITEM(args.keys_in, other)), to_key(element), other < index));
  }
  store_item(place, element, value);
}

// For the window's items of the segment from `start` up to `end`.
void rank_together(Window window, uint start, uint end) {
  uint first = max(start, window.begin), owned = min(end, window.end) - first;
  SortValue value = value_at(first + min(thread_index(), owned - 1), start);
  Element element;
  uint rank;
  Address keys = advance(args.keys_in, start * ITEM_BYTES);
  if (rank_my_key(keys, end - start, first - start, owned, element, rank)) store_item(start + rank, element, value);
  barrier();
}

void main() {
  if (tile_index() >= ceil_div(item_count(), WINDOW)) return;
  Window window = find_window(tile_index());
  bool has_carried = window.carried_end > window.begin;
  bool is_last_cut = window.last_start >= window.begin && window.last_end > window.end;
  // As a loop, it has that function's code only once.
  [[dont_unroll]] for (uint turn = uint(!has_carried); turn <= uint(is_last_cut); ++turn) {
    rank_together(window, turn == 0 ? window.carried_start : window.last_start,
                  turn == 0 ? window.carried_end : window.last_end);
  }
  uint index = window.carried_end + thread_index();
  if (index < (is_last_cut ? window.last_start : window.end)) rank_alone(window, index);
}
