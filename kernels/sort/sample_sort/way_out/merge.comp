#version 460
// The second half of the way out for a defeated sample. It merges the sorted tiles, of which there is at
// most one for each thread. For each tile of the output, a workgroup finds exactly which run of each tile
// belongs there, and sorts those runs.
//
// Reads:  its source
// Writes: its target
// Needs:  the macros of what it includes
#include "sort/sample_sort/control.glsl"
#include "sort/sample_sort/sort_runs.glsl"

uint index_of(uint source) { return WRITES_KEYS == 1 ? source : uint(value_in(source, 0)); }

uint total_of(uint count) {
  uint total = workgroup_reduce(count);
  barrier();
  return total;
}

// The first index from `low` up to `high` whose key is not below `key`.
uint lower_bound(uint low, uint high, Element key) {
  while (low < high) {
    uint middle = (low + high) / 2;
    bool is_earlier = is_below(to_key(key_in(middle, 0)), key);
    low = is_earlier ? middle + 1 : low;
    high = is_earlier ? high : middle;
  }
  return low;
}

// Where to cut this thread's tile, so that the first `rank` items of the output lie before the cuts. It finds
// the key with that rank bit by bit, while `low` and `high` close in on the tile's copies of that key.
uint cut_at(uint rank) {
  uint first = min(thread_index() * TILE, item_count()), low = first, high = min(first + TILE, item_count());
  Element key = Element(0);
  [[dont_unroll]] for (int bit = 32 * ELEMENT_WORDS - 1; bit >= 0; --bit) {
    Element higher = key | Element(uvec2(bit < 32, bit >= 32) << bit % 32);
    uint middle = lower_bound(low, high, higher);
    bool is_within = total_of(middle - first) <= rank;
    key = is_within ? higher : key;
    low = is_within ? middle : low;
    high = is_within ? high : middle;
  }
  // Earlier tiles give their copies first.
  uint wanted = rank - total_of(low - first), given = sum_before(high - low);
  barrier();
  return min(low + wanted - min(wanted, given), high);
}

void main() {
  if (!is_defeated()) return;
  uint tiles_each = ceil_div(tile_count(), group_count());
  uint first = min(tile_index() * tiles_each * TILE, item_count()), end = min(first + tiles_each * TILE, item_count());
  for (uint start = cut_at(first); first < end; first += TILE) {
    uint size = min(end - first, TILE), next_start = cut_at(first + size);
    sort_runs(start, next_start - start, size, first);
    start = next_start;
    barrier();
  }
}
