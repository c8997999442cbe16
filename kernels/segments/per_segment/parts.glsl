// Gives each segment a workgroup, which needs no search and no look-back. That is the quickest way if the segments
// are few or long, but one of millions of items must not be left to one workgroup.
//
// So a mark lies at every multiple of LONGEST items, and the grid starts with a workgroup for each mark. A segment of
// over LONGEST items is cut at its marks but the first, and their workgroups take the parts. To the look-back, each
// mark is a tile.
//
// Reads: args.source, args.marks, what segments.glsl reads, and what lib/lookback.glsl reads and writes
// Needs: LONGEST, HAS_OFFSETS and UNALIGNED as 1, and the macros of lib/operator.glsl and lib/lookback.glsl
#ifndef SEGMENTS_PER_SEGMENT_PARTS_GLSL
#define SEGMENTS_PER_SEGMENT_PARTS_GLSL

#include "segments/segments.glsl"
#include "lib/operator.glsl"
#include "lib/search.glsl"
#include "lib/recompute.glsl"

struct Range {
  uint begin, end;
};

// This workgroup's.
uint segment;
Range whole;

uint first_mark() { return ceil_div(whole.begin, LONGEST); }

#define OLDEST_TILE int(first_mark())
#define PASSES_PREFIX_ON true
#define STATE_COUNT args.marks
#include "lib/lookback.glsl"

// The kernel defines these.
void work_on_whole();
void work_on_part(uint mark, Range part);

Range part_at(uint mark) {
  uint item = mark * LONGEST;
  return Range(mix(item, whole.begin, mark == first_mark()), item + min(whole.end - item, LONGEST));
}

// Whether this thread's item is among the first `count` of a tile. Written so, the test is against a constant.
bool is_among(uint item, uint count) { return int(item * SUBGROUP) < int(count - place_in_tile(0)); }

// One tile of the items from `first` on, arranged as lib/tile.glsl describes.
void load_from(uint first, uint end, out Value values[ITEMS]) {
  Items mine = Items(first_item_address(advance(args.source, first * ITEM_BYTES), 0, ITEM_BYTES));
  Element items[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    items[item] = INITIAL;
    if (is_among(item, end - first)) items[item] = ITEM_OF(mine, item * SUBGROUP);
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    values[item] = to_value(items[item], mix(~0u, first + place_in_tile(item), is_among(item, end - first)));
  }
}

Value total_of(Range range) {
  Value total = IDENTITY;
  [[dont_unroll]] for (uint first = range.begin; first < range.end; first += TILE) {
    Value values[ITEMS];
    load_from(first, range.end, values);
    UNROLL for (uint item = 0; item < ITEMS; ++item) total = combine(total, values[item]);
  }
  return workgroup_reduce(total);
}

Value recompute_tile_total(uint mark) { return subgroup_total_of(part_at(mark).begin, part_at(mark).end); }

void take_segment(uint index) {
  segment = index;
  whole = Range(segment_start(segment), segment_start(segment + 1));
}

void work_on_tile(uint mark) {
  take_segment(max(search(mark * LONGEST + 1, 0, segment_count()), 1) - 1);
  finish_arriving();
  if (whole.end - whole.begin > LONGEST && mark * LONGEST < whole.end) {
    work_on_part(mark, part_at(mark));
  } else if (is_first_thread()) {
    publish(mark, TOTAL, IDENTITY);  // Every run must write all the states.
  }
}

void main() {
  if (tile_index() < args.marks) {
    take_tiles();
  } else if (tile_index() - args.marks < segment_count()) {
    take_segment(tile_index() - args.marks);
    if (whole.end - whole.begin <= LONGEST) work_on_whole();
  }
}

#endif
