// A merge sort of one tile in shared memory, by merge path (Green, McColl and Bader, 2012).
//
// The kernel packs a key and a position into each Entry, so no two are equal and the sort is stable.
//
// It touches shared memory only.
// Needs: the macros of entry.glsl and tile.glsl. ITEMS is at most 32.
#ifndef LIB_MERGE_SORT_GLSL
#define LIB_MERGE_SORT_GLSL

#include "lib/entry.glsl"
#include "lib/tile.glsl"

// Each thread owns ITEMS consecutive entries. An odd stride between threads avoids bank conflicts.
const uint PADDING = 1 - ITEMS % 2;
const uint SLOTS = TILE + PADDING * WORKGROUP;
uint slot_of(uint place) { return place + PADDING * (place / ITEMS); }

shared uvec2 entry_pairs[SLOTS];

#if ELEMENT_WORDS == 1
Entry entry_in_slot(uint slot) { return entry_pairs[slot]; }
void set_slot(uint slot, Entry entry) { entry_pairs[slot] = entry; }
#else
shared uint entry_tops[SLOTS];
Entry entry_in_slot(uint slot) { return Entry(entry_pairs[slot], entry_tops[slot]); }
void set_slot(uint slot, Entry entry) {
  entry_pairs[slot] = entry.xy;
  entry_tops[slot] = entry.z;
}
#endif

Entry entry_at(uint place) { return entry_in_slot(slot_of(place)); }
void set_entry(uint place, Entry entry) { set_slot(slot_of(place), entry); }
// LAST_ENTRY from `end` on.
Entry entry_before(uint end, uint place) {
  Entry entry = LAST_ENTRY;
  if (place < end) entry = entry_at(place);
  return entry;
}

// This thread's entries, which are those from my_first_place() on.
Entry mine[ITEMS];
uint my_first_place() { return thread_index() * ITEMS; }

void load_mine(uint count) {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    mine[item] = LAST_ENTRY;
    if (my_first_place() + item < count) {
      mine[item] = entry_in_slot(thread_index() * (ITEMS + PADDING) + item);
    }
  }
}

void store_mine() {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    set_slot(thread_index() * (ITEMS + PADDING) + item, mine[item]);
  }
}

void sort_mine() { SORTING_NETWORK }

// Merges the sorted runs [first, middle) and [middle, end), and leaves this thread's part in `mine`.
void merge_into_mine(uint first, uint middle, uint end) {
  // The entries before this thread's are those of the left run before `left`, and those of the
  // right run before `diagonal - left`.
  uint diagonal = my_first_place() + middle;
  uint left = max(first + end, diagonal) - end;
  for (uint high = min(my_first_place(), middle); left < high;) {
    uint probe = (left + high) / 2;
    bool is_earlier = precedes(entry_at(probe), entry_at(diagonal - 1 - probe));
    left = is_earlier ? probe + 1 : left;
    high = is_earlier ? high : probe;
  }
  uint right = diagonal - left;
  Entry left_entry = entry_before(middle, left), right_entry = entry_before(end, right);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    bool takes_right = precedes(right_entry, left_entry);
    mine[item] = takes_right ? right_entry : left_entry;
    left += uint(!takes_right);
    right += uint(takes_right);
    Entry next = entry_before(takes_right ? end : middle, takes_right ? right : left);
    left_entry = takes_right ? left_entry : next;
    right_entry = takes_right ? next : right_entry;
  }
}

// Whether merging moves any of this thread's entries. Where segments are short, it moves few.
bool do_mine_move(uint middle) {
  if (my_first_place() < middle) return precedes(entry_at(middle), mine[ITEMS - 1]);
  return precedes(mine[0], entry_at(middle - 1));
}

// Sorts each thread's entries, and leaves them in shared memory too. The tile's first `count` entries are real. This
// and the functions below end with a barrier.
void sort_each_thread(uint count) {
  if (my_first_place() < count) {
    sort_mine();
    store_mine();
  }
  barrier();
}

// Merges pairs of sorted runs of `threads` threads each. The first pair starts at thread `shift`.
void merge_runs(uint count, uint threads, uint shift) {
  uint first = ((thread_index() - shift & ~(2 * threads - 1)) + shift) * ITEMS;
  uint middle = first + threads * ITEMS;
  bool moves = thread_index() >= shift && max(middle, my_first_place()) < count && do_mine_move(middle);
  if (moves) merge_into_mine(first, middle, min(middle + threads * ITEMS, count));
  barrier();
  if (moves) store_mine();
  barrier();
}

// Sorts the threads' entries into runs of at least `run_goal` in shared memory.
void sort_entries(uint count, uint run_goal) {
  sort_each_thread(count);
  for (uint threads = 1; threads * ITEMS < min(count, run_goal); threads *= 2) merge_runs(count, threads, 0);
}

#endif
