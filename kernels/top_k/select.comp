#version 460
// Finds a row's best k items with one workgroup, by descending a tree.
//
// Level 0 is the row, and each node of a higher level is the best of FAN nodes below it. Earlier
// dispatches of reduce/rows.comp build those. Among equal keys the lower index is the better one.
// The best k nodes of a level are all children of the best k above it, so each level costs k * FAN
// reads, whatever the data. A child that is worse than the last of those parents is passed over,
// which on most data leaves little more than k to sort.
//
// Reads:  args.k, and the levels that LEVEL_ADDRESSES lists
// Writes: args.result, args.result_index
// Needs:  FAN, LEVELS, LEVEL_ADDRESSES, MOST_CHOSEN, DESCENDING, and the macros of
//         lib/merge_sort.glsl. args.k is at most MOST_CHOSEN, which is less than a tile.
#include "lib/merge_sort.glsl"

const uint LOADS = 16 / ELEMENT_WORDS;
const Element ORDER_FLIP = Element(DESCENDING == 1 ? ~0u : 0u);

Entry entry_of(Element element, uint index) { return Entry(index, to_ordered(element) ^ ORDER_FLIP); }

Element element_of(Entry entry) {
#if ELEMENT_WORDS == 1
  return from_ordered(entry.y ^ ORDER_FLIP);
#else
  return from_ordered(entry.yz ^ ORDER_FLIP);
#endif
}

// The indices of the best nodes of the level above.
shared uint parents[MOST_CHOSEN];
// How many entries have been offered to the tile. Those beyond its end were not stored.
shared uint offered;

// No entry that follows this can be among the best k.
Entry threshold = LAST_ENTRY;

// Sorts the tile's entries and keeps the best k. Returns how many that leaves.
uint keep_best(uint count) {
  load_mine(count);
  sort_entries(count, TILE);
  if (count >= args.k) threshold = entry_at(args.k - 1);
  return min(count, args.k);
}

// Adds the entries that pass the threshold to the tile, and makes room whenever it is full. Bit i of
// `pending` says that entries[i] is real. Returns how many entries the tile has.
uint offer(Entry entries[LOADS], uint pending) {
  for (;;) {
    UNROLL for (uint i = 0; i < LOADS; ++i) pending &= ~(uint(precedes(threshold, entries[i])) << i);
    if (pending != 0) {
      uint place = atomicAdd(offered, bitCount(pending));
      UNROLL for (uint i = 0; i < LOADS; ++i) {
        if ((pending >> i & 1) == 0 || place >= TILE) continue;
        set_entry(place++, entries[i]);
        pending ^= 1u << i;
      }
    }
    barrier();
    uint count = offered;
    barrier();
    if (count <= TILE) return count;
    if (is_first_thread()) offered = args.k;
    keep_best(TILE);
  }
}

uint level_size(uint level) {
  uint size = item_count();
  for (uint lower = 0; lower < level; ++lower) size = ceil_div(size, FAN);
  return size;
}

// Leaves the best of a level's candidates at the start of the tile, in order, and returns how many.
// At the top level every node is a candidate, and below it the parents' children are.
uint select_in_level(uint level, uint parent_count) {
  Address levels[LEVELS + 1] = {LEVEL_ADDRESSES};
  Elements nodes = Elements(levels[level]);
  uint size = level_size(level);
  uint candidates = level == LEVELS ? size : parent_count * FAN;
  uint count = 0;
  for (uint first = 0; first < candidates; first += LOADS * WORKGROUP) {
    Entry entries[LOADS];
    uint pending = 0;
    UNROLL for (uint i = 0; i < LOADS; ++i) {
      uint candidate = first + i * WORKGROUP + thread_index();
      uint index = min(candidate, candidates - 1);
      if (level != LEVELS) index = parents[index / FAN] * FAN + index % FAN;
      entries[i] = entry_of(nodes.at[min(index, size - 1)], index);
      pending |= uint(all(bvec2(candidate < candidates, index < size))) << i;
    }
    count = offer(entries, pending);
  }
  return keep_best(count);
}

void main() {
  if (tile_index() != 0 || args.k == 0) return;
  uint chosen = 0;
  for (uint level = LEVELS;; --level) {
    if (is_first_thread()) offered = 0;
    barrier();
    chosen = select_in_level(level, chosen);
    if (level == 0) break;
    for (uint place = thread_index(); place < chosen; place += WORKGROUP) {
      parents[place] = entry_at(place).x;
    }
    // The best child of the last parent has that parent's key, and at most this index.
    if (chosen == args.k) threshold.x = threshold.x * FAN + FAN - 1;
  }
  for (uint place = thread_index(); place < chosen; place += WORKGROUP) {
    Entry entry = entry_at(place);
    Elements(args.result).at[place] = element_of(entry);
    Words(args.result_index).at[place] = entry.x;
  }
}
