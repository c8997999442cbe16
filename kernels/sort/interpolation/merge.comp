#version 460
// One pass that merges WAYS runs of args.run items each. A thread has one item, and searches for it in every run.
// The items that precede it in all of them give its place in the merged run.
//
// Neighbouring threads have neighbouring keys, so most of their loads come from the same cache lines.
//
// Reads:  args.pass, args.run, the outputs or their alternates; with HAS_OFFSETS, args.marked, and else args.row
// Writes: the others of the outputs and their alternates
// Needs:  SEARCHES, SORT_VALUE_WORDS, INDEX_VALUES, and the macros of what it includes
#include "lib/entry.glsl"
#include "sort/common/comparison.glsl"
#include "sort/common/merge_buffers.glsl"
#include "sort/common/sort_value.glsl"
#include "sort/interpolation/pieces.glsl"

// A segment that has no mark counts as empty, since it needs no merging.
Segment segment_of(uint index) {
#if HAS_OFFSETS
  uvec2 before = Pairs(args.marked).at[index / PIECE];
  uvec2 after = Pairs(args.marked).at[min(index / PIECE + 1, (item_count() - 1) / PIECE)];
  uvec2 found = index < before.y ? before : after;
  return index - found.x < found.y - found.x ? Segment(found.x, found.y) : Segment(0, 0);
#else
  return segment_at(index / args.row);
#endif
}

// Counts the items that precede `mine` in the SEARCHES runs from `first` on, as far as they lie before `end`.
uint count_before(Entry mine, Address keys, uint first, uint end) {
  uint found[SEARCHES], ends[SEARCHES], count = 0;
  [[unroll]] for (uint run = 0; run < SEARCHES; ++run) {
    found[run] = first;
    count -= first;
    ends[run] = first += min(args.run, end - first);
  }
  [[dont_unroll]] for (uint stride = 1u << findMSB(args.run); stride != 0; stride /= 2) {
    uint probes[SEARCHES];
    Element probed[SEARCHES];
    [[unroll]] for (uint run = 0; run < SEARCHES; ++run) {
      probes[run] = min(found[run] + stride, ends[run]);
      probed[run] = LOAD_ITEM(keys, probes[run] - 1);
    }
    [[unroll]] for (uint run = 0; run < SEARCHES; ++run) {
      found[run] = precedes(Entry(probes[run], to_key(probed[run])), mine) ? probes[run] : found[run];
    }
  }
  [[unroll]] for (uint run = 0; run < SEARCHES; ++run) count += found[run];
  return count;
}

uint merged_place(Segment segment, uint index, Element key, Address keys) {
  uint first_run = (index - segment.start) / args.run / WAYS * WAYS, start = segment.start + first_run * args.run;
  uint runs = min(ceil_div(segment.end - start, args.run), WAYS), place = start;
  uint end = min(start + runs * args.run, segment.end);
  // Entries have the index after their item's here, as the probes do.
  for (uint run = 0; run < runs; run += SEARCHES) place += count_before(Entry(index + 1, key), keys, start + run * args.run, end);
  return place;
}

void main() {
  uint index = tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  if (index >= item_count()) return;
  Segment segment = segment_of(index);
  uint passes = merge_passes(segment);
  if (args.pass >= passes) return;
  uint later_passes = passes - 1 - args.pass;
  Buffers source = buffers_before(later_passes + 1), target = buffers_before(later_passes);
  Element element = LOAD_ITEM(source.keys, index);
  SortValue value = SortValue(0);
  if (SORT_VALUE_WORDS != 0) value = SortValues(source.values).at[index];
  uint place = merged_place(segment, index, to_key(element), source.keys);
  if (INDEX_VALUES == 0 || later_passes != 0) STORE_ITEM(target.keys, place, element);
  if (SORT_VALUE_WORDS != 0) SortValues(target.values).at[place] = value;
}
