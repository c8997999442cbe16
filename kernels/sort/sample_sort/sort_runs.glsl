// Gathers a run of items from each thread, up to a tile in all, sorts them by key and index, and writes them
// to one stretch of the target.
//
// Reads:  its source
// Writes: its target
// Needs:  index_of(), and the macros of what it includes
#ifndef SORT_SAMPLE_SORT_SORT_RUNS_GLSL
#define SORT_SAMPLE_SORT_SORT_RUNS_GLSL

#include "sort/common/comparison.glsl"
#include "sort/interpolation/cells.glsl"
#include "sort/sample_sort/items.glsl"
#include "sort/sample_sort/runs.glsl"

// The kernel defines this: a number that no other item has, and that orders the items with equal keys.
uint index_of(uint source);

// `size` is the sum of the runs' sizes, and is not 0. A barrier must come between two calls.
void sort_runs(uint run_start, uint run_size, uint size, uint target) {
  prepare_to_rank(size);
  list_runs(run_start, run_size);
  // The padding repeats the last item, which leaves the bounds as they are.
  uint sources[ITEMS], indices[ITEMS], ranks[ITEMS];
  Fraction items[ITEMS];
  EACH_ITEM {
    sources[item] = min(striped_index(item), size - 1) + offset_of_run(item);
    indices[item] = index_of(sources[item]);
    items[item] = Fraction(indices[item], to_key(key_in(sources[item], 0)));
  }
  barrier();
  rank_items(items, size, ranks);

  // The registers cannot hold the keys and values too while they are ranked, so the keys are loaded again.
  Element keys[ITEMS];
  SortValue values[ITEMS];
  if (WRITES_KEYS == 1) EACH_ITEM keys[item] = key_in(sources[item], 0);
  EACH_ITEM values[item] = WRITES_KEYS == 1 ? value_in(sources[item], 0) : SortValue(indices[item]);
  uint first = target + striped_index(0);
  if (WRITES_KEYS == 1) {
    reorder(keys, ranks);
    EACH_ITEM if (striped_index(item) < size) key_out(first, item * SUBGROUP) = keys[item];
  }
  if (SORT_VALUE_WORDS != 0) {
    reorder(values, ranks);
    EACH_ITEM if (striped_index(item) < size) value_out(first, item * SUBGROUP) = values[item];
  }
}

#endif
