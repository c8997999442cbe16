#version 460
// Sorts a small input in one dispatch, in which no workgroup waits for another. A key's rank, which is
// its index in the output, is the number of keys that precede it.
//
// Each workgroup owns a few consecutive keys, and puts them into a search tree. It then reads all the
// other keys, and counts how many fall into each gap between its own. A scan of those counts gives the
// ranks. Equal keys keep the order of their indices.
//
// Reads:  args.keys_in; with values other than indices, args.values_in
// Writes: args.keys_out, unless the values are indices; with values, args.values_out
// Needs:  TREE_LEVELS, with 2^TREE_LEVELS at most WORKGROUP; ITEMS, the keys that a thread loads at
//         once; SORT_VALUE_WORDS, INDEX_VALUES, and the macros of comparison.glsl
#include "lib/counting.glsl"
#include "lib/workgroup.glsl"
#include "sort/common/comparison.glsl"
#include "sort/common/sort_value.glsl"

const uint GAPS = 1u << TREE_LEVELS, OWNED = GAPS - 1;

shared Element owned_keys[GAPS];
// For each owned key, how many owned keys precede it.
shared uint local_ranks[GAPS];
// The root is node 1, and node i has the children 2i and 2i + 1. The nodes of a level are neighbours,
// so lanes that take different paths read different banks.
shared Element tree[GAPS];
// Gap g lies before the owned key with local rank g.
shared uint gap_counts[GAPS];

uint first_owned() { return tile_index() * OWNED; }

bool precedes(Element key, Element other, bool wins_ties) {
  return mix(is_below(key, other), !is_below(other, key), wins_ties);
}

// Compares all pairs of owned keys. The threads that share a key take turns at the others.
void rank_owned_keys() {
  const uint SHARERS = WORKGROUP / GAPS;
  uint mine = thread_index() % GAPS, sharer = thread_index() / GAPS, count = 0;
  if (mine == OWNED || sharer == SHARERS) return;
  Element key = owned_keys[mine];
  for (uint other = sharer; other < OWNED; other += SHARERS) {
    count += uint(precedes(owned_keys[other], key, other < mine));
  }
  atomicAdd(local_ranks[mine], count);
}

// The node that an in-order walk of the tree reaches after `rank` others.
uint node_of(uint rank) { return (GAPS + rank + 1) >> (findLSB(rank + 1) + 1); }

uint gap_of(Element key, bool is_after_owned) {
  uint node = 1;
  [[unroll]] for (uint level = 0; level < TREE_LEVELS; ++level) {
    node = 2 * node + uint(precedes(tree[node], key, is_after_owned));
  }
  return node - GAPS;
}

// The other keys are numbered as if the owned ones were not there.
void count_other_keys(uint others) {
  for (uint first = thread_index(); first < others; first += ITEMS * WORKGROUP) {
    uint gaps[ITEMS];
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
      uint other = min(first + item * WORKGROUP, others - 1);
      bool is_after_owned = other >= first_owned();
      Element element = Elements(args.keys_in).at[other + uint(is_after_owned) * OWNED];
      gaps[item] = gap_of(to_key(element), is_after_owned);
    }
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
      if (first + item * WORKGROUP < others) atomicAdd(gap_counts[gaps[item]], 1);
    }
  }
}

// Makes each gap's count include those of the gaps before it.
void scan_gap_counts() {
  uint count = thread_index() < GAPS ? gap_counts[thread_index()] : 0;
  count += workgroup_scan(count).before;
  if (thread_index() < GAPS) gap_counts[thread_index()] = count;
}

void main() {
  if (first_owned() >= item_count()) return;
  uint thread = thread_index(), index = first_owned() + thread;
  uint owned = min(item_count() - first_owned(), OWNED);
  Element element = Element(0);
  SortValue value = SortValue(index);
  if (thread < owned) {
    element = Elements(args.keys_in).at[index];
#if SORT_VALUE_WORDS && !INDEX_VALUES
    value = SortValues(args.values_in).at[index];
#endif
  }
  // The last workgroup pads its keys with the highest one. Those come last, and precede nothing.
  Element key = thread < owned ? to_key(element) : Element(~0u);
  if (thread < GAPS) {
    owned_keys[thread] = key;
    local_ranks[thread] = 0;
    gap_counts[thread] = 0;
  }
  barrier();
  rank_owned_keys();
  barrier();
  if (thread < OWNED) tree[node_of(local_ranks[thread])] = key;
  barrier();
  count_other_keys(item_count() - owned);
  barrier();
  scan_gap_counts();
  barrier();
  if (thread >= owned) return;
  uint rank = local_ranks[thread] + gap_counts[local_ranks[thread]];
#if !INDEX_VALUES
  Elements(args.keys_out).at[rank] = element;
#endif
#if SORT_VALUE_WORDS
  SortValues(args.values_out).at[rank] = value;
#endif
}
