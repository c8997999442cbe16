#version 460
// Each workgroup sorts one piece of a segment by interpolation. The first args.marks workgroups each find the segment
// at their mark, and take its piece that starts there or next, unless that is its first. Each of the others takes one
// segment's first piece, which mostly is all of it. With ROW_TILE, a longer segment is left as it is, and listed for onesweep.
//
// Reads:  args.marks, args.keys_in, args.values_in, and what pieces.glsl reads
// Writes: the outputs or their alternates; with HAS_OFFSETS and HAS_MARKS, each mark's segment in args.marked; with
//         ROW_TILE, what lib/row_list.glsl writes
// Needs:  SORT_VALUE_WORDS, INDEX_VALUES, and the macros of what it includes, with a tile for PIECE
#include "sort/interpolation/pieces.glsl"
#include "lib/search.glsl"
#include "sort/common/comparison.glsl"
#include "sort/common/merge_buffers.glsl"
#include "sort/common/sort_value.glsl"
#include "sort/interpolation/cells.glsl"
#ifdef ROW_TILE
#include "lib/row_list.glsl"
#endif

// Larger tiles have no registers for their keys and values while they are ranked, and load them afterwards.
const bool KEEPS_ITEMS = ITEMS * (ELEMENT_WORDS + SORT_VALUE_WORDS) <= 10;

Segment segment;
uint first, size;
Element keys[ITEMS];
SortValue values[ITEMS];

// The padding repeats the last item.
uint place_of(uint item) { return min(striped_index(item), size - 1); }

void load_keys() { EACH_ITEM keys[item] = LOAD_ITEM(args.keys_in, first + place_of(item)); }

void load_values() {
  if (SORT_VALUE_WORDS == 0) return;
  EACH_ITEM {
    uint index = first + place_of(item);
    values[item] = INDEX_VALUES == 1 ? SortValue(index - segment.start) : SortValues(args.values_in).at[index];
  }
}

void store_sorted(uint ranks[ITEMS]) {
  uint passes = merge_passes(segment), start = first + striped_index(0);
  Buffers target = buffers_before(passes);
  // An argsort needs its keys only for the merge passes.
  if (INDEX_VALUES == 0 || passes != 0) {
    if (!KEEPS_ITEMS) load_keys();
    reorder(keys, ranks);
    Address mine = advance(target.keys, start * ITEM_BYTES);
    EACH_ITEM if (striped_index(item) < size) STORE_ITEM(mine, item * SUBGROUP, keys[item]);
  }
  if (SORT_VALUE_WORDS != 0) {
    reorder(values, ranks);
    SortValues mine = SortValues(advance(target.values, start * 4 * SORT_VALUE_WORDS));
    EACH_ITEM if (striped_index(item) < size) mine.at[item * SUBGROUP] = values[item];
  }
}

void sort_piece() {
  prepare_to_rank(size);
  load_keys();
  if (KEEPS_ITEMS) load_values();
  Fraction items[ITEMS];
  EACH_ITEM items[item] = Fraction(place_of(item), to_key(keys[item]));
  barrier();
  uint ranks[ITEMS];
  rank_items(items, size, ranks);
  if (!KEEPS_ITEMS) load_values();
  store_sorted(ranks);
}

void find_piece_at(uint mark) {
#if HAS_OFFSETS && HAS_MARKS
  segment = segment_at(workgroup_search(uvec2(mark + 1), uvec2(0), uvec2(segment_count())).x - 1);
  if (is_first_thread()) Pairs(args.marked).at[tile_index()] = uvec2(segment.start, segment.end);
#elif HAS_MARKS
  segment = segment_at(mark / args.row);
#endif
  first = mark == segment.start ? segment.end : segment.start + ceil_div(mark - segment.start, PIECE) * PIECE;
}

void main() {
  if (HAS_MARKS == 1 && tile_index() < args.marks) {
    if (tile_index() * PIECE >= item_count()) return;
    find_piece_at(tile_index() * PIECE);
  } else {
    if (tile_index() - args.marks >= segment_count()) return;
    segment = segment_at(tile_index() - args.marks);
    first = segment.start;
  }
  if (first >= segment.end) return;
#ifdef ROW_TILE
  if (segment.end - first > PIECE) {
    list_row(first, segment.end - first);
    return;
  }
#endif
  size = min(segment.end - first, PIECE);
  sort_piece();
}
