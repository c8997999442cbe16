#version 460
// The whole merge sort, for rows that fit in a tile. Each row has TEAM threads to itself, and is padded to
// their items, so the merging stops as soon as it has covered a team.
//
// Reads:  args.keys_in, args.values_in
// Writes: the outputs
// Needs:  ROW; TEAM, a power of two; and the macros of entries.glsl
#include "sort/merge/entries.glsl"

const uint TEAMS = WORKGROUP / TEAM, TEAM_ITEMS = TEAM * ITEMS;

uint first_item() { return tile_index() * TEAMS * ROW; }

uint padded_place(uint place) { return place + place / ROW * (TEAM_ITEMS - ROW); }
uint source_index(Entry entry) { return first_item() + place_of(entry); }
uint later_passes_at(uint place) { return 0; }

SortValue value_of(Entry entry, uint place) {
  return INDEX_VALUES == 1 ? SortValue(place_of(entry) % ROW) : SortValues(args.values_in).at[source_index(entry)];
}

void main() {
  if (first_item() >= item_count()) return;
  uint count = min(item_count() - first_item(), TEAMS * ROW);
  stage_keys(first_item(), count);
  barrier();
  uint row_start = thread_index() / TEAM * ROW;
  load_mine(thread_index() / TEAM * TEAM_ITEMS + min(count - min(row_start, count), ROW));
  sort_entries(ceil_div(count, ROW) * TEAM_ITEMS, TEAM_ITEMS);
  store_sorted(args.keys_in, first_item(), count);
}
