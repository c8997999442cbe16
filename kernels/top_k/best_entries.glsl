// Puts the best entries of a tile in order. One workgroup does this while the rest of the device
// waits, so what counts is the number of steps and not the work.
//
// A counting sort spreads the entries over even bins between their least and greatest key, and each
// entry then counts those that precede it in its own bin. Keys that crowd a bin get the merge sort.
//
// It touches shared memory only.
// Needs: the macros of lib/merge_sort.glsl
#ifndef TOP_K_BEST_ENTRIES_GLSL
#define TOP_K_BEST_ENTRIES_GLSL

#include "lib/counting.glsl"
#include "lib/merge_sort.glsl"
#include "lib/workgroup.glsl"

const uint MOST_IN_BIN = 96;

// There is one bin for each thread. A word has first the bin's count, and then where it starts.
shared uint bins[WORKGROUP + 1];
// Of the entries' top words. The greatest is inverted, so that both start as all ones.
shared uint least_word, greatest_word_inverted;
shared uint is_crowded;

// Call this before the barrier that precedes sort_best().
void prepare_bins() {
  bins[thread_index()] = 0;
  if (!is_first_thread()) return;
  least_word = greatest_word_inverted = ~0u;
  is_crowded = 0;
}

uint top_word_of(Entry entry) { return entry[ELEMENT_WORDS]; }
uint striped_place(uint item) { return item * WORKGROUP + thread_index(); }

void load_striped(uint count) {
  UNROLL for (uint item = 0; item < ITEMS; ++item) mine[item] = entry_before(count, striped_place(item));
}

void find_key_range(uint count) {
  uint least = ~0u, greatest = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    least = min(least, top_word_of(mine[item]));
    greatest = max(greatest, mix(0u, top_word_of(mine[item]), striped_place(item) < count));
  }
  if (thread_index() < count) {
    atomicMin(least_word, least);
    atomicMin(greatest_word_inverted, ~greatest);
  }
  barrier();
}

// A higher key never has a lower bin.
uint bin_of(Entry entry) {
  uint range = ~greatest_word_inverted - least_word;
  return min((top_word_of(entry) - least_word) >> findMSB(range / WORKGROUP) + 1, WORKGROUP - 1);
}

// Moves the entries into the order of their bins.
void sort_into_bins(uint count, uint wanted) {
  uint ranks[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (striped_place(item) < count) ranks[item] = atomicAdd(bins[bin_of(mine[item])], 1);
  }
  barrier();
  uint size = bins[thread_index()];
  uint start = workgroup_scan(size).before;
  bins[thread_index()] = start;
  if (is_first_thread()) bins[WORKGROUP] = count;
  if (size > MOST_IN_BIN && start < wanted) RAISE(is_crowded);
  barrier();
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (striped_place(item) < count) set_entry(bins[bin_of(mine[item])] + ranks[item], mine[item]);
  }
  barrier();
}

void sort_within_bins(uint count, uint wanted) {
  load_striped(count);
  uint places[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    places[item] = wanted;
    if (striped_place(item) >= count) continue;
    uint bin = bin_of(mine[item]), start = bins[bin];
    uint end = start < wanted ? bins[bin + 1] : start;
    places[item] = start;
    [[dont_unroll]] for (uint other = start; other < end; ++other) {
      places[item] += uint(precedes(entry_at(other), mine[item]));
    }
  }
  barrier();
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (places[item] < wanted) set_entry(places[item], mine[item]);
  }
  barrier();
}

// Leaves the best `wanted` of the tile's `count` entries at its start, in order. It ends with a barrier.
void sort_best(uint count, uint wanted) {
  load_striped(count);
  find_key_range(count);
  sort_into_bins(count, wanted);
  if (is_crowded == 0) {
    sort_within_bins(count, wanted);
  } else {
    load_mine(count);
    sort_entries(count, TILE);
  }
}

#endif
