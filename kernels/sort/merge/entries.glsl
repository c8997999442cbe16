// The merge sort's Entries, and how a sorted one becomes a key and a value again.
//
// From the top, an Entry has 16 bits for the place of its segment's head in the tile, the key, and
// 16 bits for its own place. So sorting a tile's entries sorts each of its segments, stably.
//
// Reads and writes: the buffers that its caller names, out of args.keys_in, args.keys_out,
//        args.keys_alternate and, with values, the same three for them
// Needs: SORT_VALUE_WORDS, INDEX_VALUES, and the macros of lib/merge_sort.glsl and comparison.glsl
#ifndef SORT_MERGE_ENTRIES_GLSL
#define SORT_MERGE_ENTRIES_GLSL

#include "lib/merge_sort.glsl"
#include "sort/common/comparison.glsl"
#include "sort/common/sort_value.glsl"
#include "sort/common/merge_buffers.glsl"

// The head's place is 0 until the kernel adds it.
Entry entry_of(Element element, uint place) {
  Element key = to_key(element);
  return Entry(key, 0) << 16 | Entry(place << 16, key) >> 16;
}
uint place_of(Entry entry) { return entry.x & 0xFFFF; }
uint head_of(Entry entry) { return entry[ELEMENT_WORDS] >> 16; }

Element element_of(Entry entry) {
#if ELEMENT_WORDS == 1
  return from_ordered((entry.x >> 16 | entry.y << 16) ^ ORDER_FLIP);
#else
  return from_ordered((entry.xy >> 16 | entry.yz << 16) ^ ORDER_FLIP);
#endif
}

// Where in the tile this thread's item lies when the tile is loaded.
uint striped_place(uint item) { return item * WORKGROUP + thread_index(); }

// The kernel defines these. `place` is an entry's place in the sorted tile, not counting any padding.
uint padded_place(uint place);
uint source_index(Entry entry);
SortValue value_of(Entry entry, uint place);
uint later_passes_at(uint place);

// Stages `count` items of the input from item `begin` on.
void stage_keys(uint begin, uint count) {
  Items source = Items(advance(args.keys_in, (begin + thread_index()) * ITEM_BYTES));
  Element items[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    items[item] = Element(0);
    if (striped_place(item) < count) items[item] = ITEM_OF(source, item * WORKGROUP);
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint place = striped_place(item);
    if (padded_place(place) < TILE) set_entry(padded_place(place), entry_of(items[item], place));
  }
}

// An argsort needs its keys only for later passes.
void store_key(Entry entry, Address source, uint to, uint later_passes) {
  if (INDEX_VALUES == 1 && later_passes == 0) return;
  // An entry has only the compared bits of a partial key.
  Element element = PARTIAL_KEYS == 1 ? LOAD_ITEM(source, source_index(entry)) : element_of(entry);
  STORE_ITEM(buffers_before(later_passes).keys, to, element);
}

// Stores the sorted tile from item `begin` on. The loads of a few values overlap. Those of all would
// take so many registers that half as many workgroups would run.
void store_sorted(Address source_keys, uint begin, uint count) {
  const uint BATCH = 4;
  [[dont_unroll]] for (uint first = thread_index(); first < count; first += BATCH * WORKGROUP) {
    Entry entries[BATCH];
    SortValue values[BATCH];
    [[unroll]] for (uint i = 0; i < BATCH; ++i) {
      uint place = min(first + i * WORKGROUP, count - 1);
      entries[i] = entry_at(padded_place(place));
      if (SORT_VALUE_WORDS != 0) values[i] = value_of(entries[i], place);
    }
    [[unroll]] for (uint i = 0; i < BATCH; ++i) {
      uint place = first + i * WORKGROUP;
      if (place >= count) break;
      uint passes = later_passes_at(place);
      store_key(entries[i], source_keys, begin + place, passes);
      if (SORT_VALUE_WORDS != 0) SortValues(buffers_before(passes).values).at[begin + place] = values[i];
    }
  }
}

#endif
