#version 460
// Completes a sort whose keys are in order on their top digits, in one read and one write. Results
// call this dispatch "finish".
//
// Tiles overlap: each starts `stride` keys after the one before. A workgroup owns the segments
// (keys with the same top digits) that start within the first `stride` keys of its tile, and sorts
// them in shared memory. If an owned segment reaches past the tile, or a bin is crowded, the
// workgroup gives the route up and schedules the full sort.
//
// Reads:  the header of args.tables; the keys and values that the last top-digit pass wrote
// Writes: args.keys_out, args.values_out; on giving up, what schedule.glsl writes
// Needs:  the macros of every sort, of sort/common/staging.glsl and of schedule.glsl
#include "sort/top_digits/bins.glsl"
#include "sort/top_digits/schedule.glsl"
#include "sort/top_digits/segments.glsl"

// The indices of the tile that the owned segments cover.
struct Owned {
  uint first, end;
};

void store_owned(bool what, Address target, uint base, Owned owned) {
  uint first = striped_index(0) + opaque_zero;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    // The subtraction wraps below owned.first, so one comparison checks both ends.
    if (first + item * SUBGROUP - owned.first < owned.end - owned.first) {
      write_item(what, target, base + first, item * SUBGROUP,
                 staged(what, first + item * SUBGROUP));
    }
  }
}

void store_sorted(LocalTile tile, Owned owned, bool takes_part, Key keys[ITEMS],
                  uint ranks[ITEMS]) {
  if (takes_part) UNROLL for (uint item = 0; item < ITEMS; ++item) stage(ranks[item], keys[item]);
#if SORT_VALUE_WORDS
  SortValue values[ITEMS];
  uint first = (tile.base + striped_index(0)) * SOURCE_STRIDE;
  SortValues source = SortValues(advance(tile.values.source, first * 4 * SORT_VALUE_WORDS));
  int left = takes_part ? int(owned.end - striped_index(0)) : 0;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    values[item] = SortValue(0);
    if (int(item * SUBGROUP) < left) values[item] = source.at[item * SUBGROUP * SOURCE_STRIDE];
  }
#endif
  barrier();
  if (takes_part && INDEX_VALUES == 0) store_owned(KEYS, tile.keys.target, tile.base, owned);
#if SORT_VALUE_WORDS
  barrier();
  if (takes_part) UNROLL for (uint item = 0; item < ITEMS; ++item) stage(ranks[item], values[item]);
  barrier();
  if (takes_part) store_owned(VALUES, tile.values.target, tile.base, owned);
#endif
}

// Returns false if this workgroup must schedule the full sort.
bool sort_locally(LocalTile tile) {
  Key keys[ITEMS];
  uint segments[ITEMS];
  Heads heads = find_segments(tile, keys, segments);
  if (is_given_up) return true;  // another workgroup has scheduled it
  // If no head follows the owned ones, the last owned segment may reach past the tile.
  if (heads.owned == heads.all) return false;
  Owned owned = Owned(segment_start(1), segment_start(heads.owned + 1));
  // A subgroup with any owned key sorts all its keys, which is cheaper than telling them apart.
  uint subgroup_first = subgroup_index() * SUBGROUP_ITEMS;
  bool takes_part = subgroup_first < owned.end && subgroup_first + SUBGROUP_ITEMS > owned.first;

  // Each phase's array starts as a copy of the one before. It is then defined in the subgroups that
  // skip the phase, and the arrays can take turns in the same registers.
  uint arrivals[ITEMS] = segments;
  if (takes_part) count_bins(keys, tile.top_bits, segments, arrivals);
  barrier();
  if (has_crowded_bin != 0) return false;
  scan_bins(owned.first);
  barrier();
  uint placings[ITEMS] = arrivals;
  if (takes_part) look_up_bins(arrivals, placings);
  barrier();
  if (takes_part) stage_by_bin(keys, tile.top_bits, placings);
  barrier();
  uint ranks[ITEMS] = placings;
  if (takes_part) rank_within_bins(keys, tile.top_bits, placings, ranks);
  barrier();
  store_sorted(tile, owned, takes_part, keys, ranks);
  return true;
}

void main() {
  uint top_passes = table(TABLE_TOP_PASSES);
  LocalTile tile;
  tile.stride = table(TABLE_LOCAL_SORT_STRIDE);
  tile.top_bits = table(TABLE_TOP_BITS);
  tile.base = tile_index() * tile.stride;
  if (top_passes == 0 || tile.base >= item_count()) return;
  Pass pass = Pass(PASSES, top_passes | LOCAL_SORT_BIT, 0);
  tile.keys = key_buffers(pass);
#if SORT_VALUE_WORDS
  tile.values = value_buffers(pass);
#endif
  if (is_first_thread()) {
    is_given_up = LOAD_RELAXED(table(TABLE_FULL_SORT_PASSES)) != 0;
    has_crowded_bin = 0;
    opaque_zero = 0;
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) clear_segment_and_bin(striped_index(item));
  if (!sort_locally(tile)) schedule_full_sort(table(TABLE_NEEDED_PASSES));
}
