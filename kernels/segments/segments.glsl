// Where segments lie. They are either equal rows, or are given by offsets. A segment's first item
// is its head, and an empty segment has none.
//
// Reads: with HAS_OFFSETS, args.segments and that many + 1 words of args.offsets; else args.row
// Needs: HAS_OFFSETS. NEVER_GUESSES is 0 if it is not defined.
#ifndef SEGMENTS_SEGMENTS_GLSL
#define SEGMENTS_SEGMENTS_GLSL

#include "lib/dispatch.glsl"

// A segment ends where the next starts, and segment_start(segment_count()) is the item count.
#if HAS_OFFSETS
uint segment_count() { return args.segments; }
uint segment_start(uint segment) { return min(Words(args.offsets).at[segment], item_count()); }
#else
uint segment_count() { return ceil_div(item_count(), args.row); }
uint segment_start(uint segment) {
  return mix(item_count(), segment * args.row, segment < segment_count());
}
#endif

// With this, lib/search.glsl finds the first segment that starts at or after an item.
bool lies_before(uint item, uint segment) { return segment_start(segment) < item; }
#if HAS_OFFSETS && !NEVER_GUESSES
// Where that would be if all segments were equally long.
#define SEARCH_GUESS(item) uint(float(item) * (float(args.segments) / float(args.capacity)))
#endif

#endif
