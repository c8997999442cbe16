#version 460
// The first dispatch of the merge sort: each workgroup sorts all the segments and pieces of its tile
// at once. That finishes the segments that are not cut. For the rest it lists the merge passes' jobs.
// With ROW_TILE, a segment that needs over MERGES passes is left as it is, and listed for onesweep.
//
// Reads:  args.keys_in, args.values_in, and what segments/window.glsl reads
// Writes: the outputs or their alternates; with HAS_CUTS, args.jobs and args.grids; with ROW_TILE, what
//         lib/row_list.glsl writes
// Needs:  HAS_CUTS, and the macros of entries.glsl, pieces.glsl and segments/window.glsl
#include "segments/window.glsl"
#include "sort/merge/entries.glsl"
#include "sort/merge/pieces.glsl"
#ifdef ROW_TILE
#include "lib/row_list.glsl"
#endif

// The latest head, as an operator for lib/workgroup.glsl.
#define Value uint
#define VALUE_WORDS 1
#define IDENTITY 0u
Value combine(Value left, Value right) { return max(left, right); }
#include "lib/workgroup.glsl"

Window window;
// The tile's items.
uint begin, end;
// The merge passes that the tile's first and last segment need. No other can be cut.
uint carried_passes = 0, last_passes = 0;

// A window's edge, moved to the next head if that is near.
uint snapped(uint edge, uint next_head) { return next_head - edge <= SLACK ? next_head : edge; }

// No segment of the tile has more borders between threads within it than this.
shared uint most_borders;

void add_heads_to_mine() {
  uint first = my_first_place();
  uint bits = heads[first / 32] >> first % 32 | heads[first / 32 + 1] << 1 << (31 - first % 32);
  bits &= ~0u >> (32 - ITEMS);
  uint head = workgroup_scan(bits == 0 ? 0 : first + findMSB(bits)).before;
  uint borders = thread_index() - head / ITEMS;
  if (borders > 1 && bits % 2 == 0 && first < end - begin) atomicMax(most_borders, borders);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    head = (bits >> item & 1) != 0 ? first + item : head;
    mine[item][ELEMENT_WORDS] |= head << 16;
  }
}

// The merging stops at runs so long that no segment spans three. Each is then merged with both its neighbours.
void sort_segments() {
  sort_each_thread(end - begin);
  uint longest = 1u << findMSB(2 * most_borders - 1);
  for (uint threads = 1; threads <= 2 * longest && threads * ITEMS < end - begin; threads *= 2) {
    merge_runs(end - begin, min(threads, longest), threads > longest ? longest : 0);
  }
}

#if HAS_CUTS
void add_jobs() {
  Job carried = Job(window.carried_start, window.carried_end,
                    tile_index() - window.carried_start / WINDOW);
  Job last = Job(window.last_start, window.last_end, 0);
  if (window.carried_end > begin) carried_passes = merge_passes(carried);
  if (window.last_start >= window.begin) last_passes = merge_passes(last);
#ifdef ROW_TILE
  if (carried_passes > MERGES) {
    begin = min(carried.end, end);
    carried_passes = 0;
  }
  if (last_passes > MERGES) {
    list_row(last.start, last.end - last.start);
    end = last.start;
    last_passes = 0;
  }
#endif
  for (uint pass = thread_index(); pass < max(carried_passes, last_passes); pass += WORKGROUP) {
    if (pass < carried_passes) add_job(carried, pass);
    if (pass < last_passes) add_job(last, pass);
  }
}
#else
void add_jobs() {}
#endif

bool is_carried(uint place) { return begin + place < window.carried_end; }

uint padded_place(uint place) { return place; }
uint source_index(Entry entry) { return begin + place_of(entry); }

SortValue value_of(Entry entry, uint place) {
  if (INDEX_VALUES == 0) return SortValues(args.values_in).at[source_index(entry)];
  uint start = is_carried(place) ? window.carried_start : begin + head_of(entry);
  return SortValue(source_index(entry) - start);
}

uint later_passes_at(uint place) {
  uint own_passes = mix(0u, last_passes, begin + place >= window.last_start);
  return mix(own_passes, carried_passes, is_carried(place));
}

void main() {
  if (tile_index() >= ceil_div(item_count(), WINDOW)) return;
  if (is_first_thread()) most_borders = 1;
  window = find_window(tile_index());
  begin = snapped(window.begin, window.carried_end);
  end = snapped(window.end, window.last_end);
  add_jobs();
  if (begin == end) return;
  mark_heads(window, begin);
  stage_keys(begin, end - begin);
  barrier();
  load_mine(end - begin);
  add_heads_to_mine();
  sort_segments();
  store_sorted(args.keys_in, begin, end - begin);
}
