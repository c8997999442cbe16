// Puts the best entries of a tile in order. One workgroup does this while the rest of the device
// waits, so what counts is the number of steps and not the work.
//
// A counting sort spreads the entries over even bins between their least and greatest key, and each
// entry then counts those that precede it in its own bin. If the last bin that is wanted is crowded, the
// same is done to that bin alone, and copies of one key are spread by their indices. A crowd in an earlier
// bin gets the merge sort, and so does one that outlasts MOST_ROUNDS.
//
// It touches shared memory only.
// Needs: the macros of lib/merge_sort.glsl
#ifndef TOP_K_BEST_ENTRIES_GLSL
#define TOP_K_BEST_ENTRIES_GLSL

#include "lib/counting.glsl"
#include "lib/merge_sort.glsl"
#include "lib/workgroup.glsl"

const uint MOST_IN_BIN = 96, MOST_ROUNDS = 6;

// There is one bin for each thread. A word has first the bin's count, and then where it starts.
shared uint bins[WORKGROUP + 1];
// For each word of the entries. The greatest is inverted, so that both start as all ones.
shared uint least_word[ELEMENT_WORDS + 1], greatest_word_inverted[ELEMENT_WORDS + 1];
// The first crowded bin that has wanted entries, or else WORKGROUP.
shared uint crowded_bin;

// The entries that are not yet in order. They agree in all the words above `word`, which chooses their bins.
struct Unsorted {
  uint first, end, word;
} unsorted;

// Call this before the barrier that precedes sort_best().
void prepare_bins() {
  bins[thread_index()] = 0;
  if (!is_first_thread()) return;
  [[unroll]] for (uint word = 0; word <= ELEMENT_WORDS; ++word) least_word[word] = greatest_word_inverted[word] = ~0u;
  crowded_bin = WORKGROUP;
}

uint top_word_of(Entry entry) { return entry[ELEMENT_WORDS]; }
uint word_of(Entry entry) { return unsorted.word == 0 ? entry.x : unsorted.word == 1 ? entry.y : top_word_of(entry); }
uint striped_place(uint item) { return unsorted.first + item * WORKGROUP + thread_index(); }
bool is_unsorted(uint item) { return striped_place(item) < unsorted.end; }

void load_unsorted() {
  UNROLL for (uint item = 0; item < ITEMS; ++item) mine[item] = entry_before(unsorted.end, striped_place(item));
}

void find_range() {
  uint least = ~0u, greatest = 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    least = min(least, word_of(mine[item]));
    greatest = max(greatest, mix(0u, word_of(mine[item]), is_unsorted(item)));
  }
  if (is_unsorted(0)) {
    atomicMin(least_word[unsorted.word], least);
    atomicMin(greatest_word_inverted[unsorted.word], ~greatest);
  }
  barrier();
}

bool do_words_differ() { return least_word[unsorted.word] < ~greatest_word_inverted[unsorted.word]; }

// A higher word never has a lower bin, and the least and the greatest do not share one.
uint bin_of(Entry entry) {
  uint least = least_word[unsorted.word], range = ~greatest_word_inverted[unsorted.word] - least;
  return min((word_of(entry) - least) >> findMSB(range / WORKGROUP) + 1, WORKGROUP - 1);
}

// Moves the entries into the order of their bins.
void sort_into_bins(uint wanted) {
  uint ranks[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (is_unsorted(item)) ranks[item] = atomicAdd(bins[bin_of(mine[item])], 1);
  }
  barrier();
  uint size = bins[thread_index()];
  uint start = unsorted.first + sum_before(size);
  bins[thread_index()] = start;
  if (is_first_thread()) bins[WORKGROUP] = unsorted.end;
  if (size > MOST_IN_BIN && start < wanted) atomicMin(crowded_bin, thread_index());
  barrier();
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (is_unsorted(item)) set_entry(bins[bin_of(mine[item])] + ranks[item], mine[item]);
  }
  barrier();
}

// A barrier must follow.
void sort_within_bins(uint wanted) {
  load_unsorted();
  uint places[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    places[item] = wanted;
    if (!is_unsorted(item)) continue;
    uint bin = bin_of(mine[item]), start = bins[bin];
    uint end = start < wanted ? min(bins[bin + 1], TILE) : start;
    places[item] = start;
    [[dont_unroll]] for (uint other = start; other < end; ++other) {
      places[item] += uint(precedes(entry_at(other), mine[item]));
    }
  }
  barrier();
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (places[item] < wanted) set_entry(places[item], mine[item]);
  }
}

// The entries are in their bins, of which one is crowded.
void sort_crowd(uint wanted) {
  [[dont_unroll]] for (uint round_number = 0; round_number < MOST_ROUNDS; ++round_number) {
    uint first = bins[crowded_bin], end = bins[min(crowded_bin + 1, WORKGROUP)];
    if (end < wanted) break;
    sort_within_bins(min(wanted, first));
    if (first == end) return;
    unsorted = Unsorted(first, end, unsorted.word);
    prepare_bins();
    barrier();
    load_unsorted();
    find_range();
    // Each word has bounds of its own, which are still unused.
    if (unsorted.word != 0 && !do_words_differ()) {
      --unsorted.word;
      find_range();
    }
    sort_into_bins(wanted);
  }
  load_mine(unsorted.end);
  sort_entries(unsorted.end, TILE);
}

// Leaves the best `wanted` of the tile's `count` entries at its start, in order. It ends with a barrier.
void sort_best(uint count, uint wanted) {
  // The first round is apart, because it is mostly the only one and has less code with these constants.
  unsorted = Unsorted(0, count, ELEMENT_WORDS);
  load_unsorted();
  find_range();
  sort_into_bins(wanted);
  if (crowded_bin == WORKGROUP) {
    sort_within_bins(wanted);
  } else {
    sort_crowd(min(wanted, count));
  }
  barrier();
}

#endif
