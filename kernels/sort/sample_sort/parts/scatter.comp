#version 460
// Moves each tile's items to their parts, stably. Here the bins of bins.glsl are the parts.
//
// Reads:  its source, what bins.glsl reads, args.counts, args.row_length, args.parts
// Writes: its target
// Needs:  the macros of what it includes, with BINS below WORKGROUP
#include "sort/sample_sort/bins.glsl"
#include "sort/sample_sort/runs.glsl"

// Each subgroup has a counter for each part. Rows of odd length keep a subgroup's counters in different
// banks, and a spare row at the end gets the sum of them all.
const uint COUNTER_ROW = SUBGROUPS | 1, COUNTERS_EACH = ((BINS + 1) * COUNTER_ROW + WORKGROUP - 1) / WORKGROUP;
#define my_counter(part) stage[(part) * COUNTER_ROW + subgroup_index()]
uint first_rank_of(uint part) { return low_half(stage[part * COUNTER_ROW]); }

// Returns halves(the part, how many of the subgroup's items before this one have that part).
uint arrive_in_order(uint part) {
  LaneMask peers = subgroup_match(part, LEVELS);
  uint peers_below = count_lanes(peers & lanes_below(lane_index()));
  uint first = my_counter(part);
  subgroup_sync();
  if (peers_below == 0) my_counter(part) = first + count_lanes(peers);
  subgroup_sync();
  return halves(part, first + peers_below);
}

void main() {
  Tile tile = tile_of_input(tile_index());
  Element keys[ITEMS];
  SortValue values[ITEMS];
  uint ranks[ITEMS];
  load_keys(tile, keys);
  uint my_part = min(thread_index(), BINS - 1);
  uint my_start = Pairs(args.parts).at[my_part].x * TILE + Words(args.counts).at[my_part * args.row_length + tile.index];
  clear_counters(COUNTERS_EACH);
  find_bins(tile, keys, ranks);
  // The padding comes last, so it can be ranked with the last part.
  EACH_ITEM ranks[item] = arrive_in_order(min(ranks[item], BINS - 1));
  load_values(tile, values);
  barrier();
  scan_counters(COUNTERS_EACH);
  barrier();
  EACH_ITEM ranks[item] = low_half(my_counter(low_half(ranks[item]))) + high_half(ranks[item]);
  list_runs(my_start, thread_index() < BINS ? first_rank_of(my_part + 1) - first_rank_of(my_part) : 0);
  reorder(keys, ranks);
  if (SORT_VALUE_WORDS != 0) reorder(values, ranks);
  EACH_ITEM if (striped_index(item) < tile.valid) {
    uint target = striped_index(item) + offset_of_run(item);
    key_out(target, 0) = keys[item];
    if (SORT_VALUE_WORDS != 0) value_out(target, 0) = values[item];
  }
}
