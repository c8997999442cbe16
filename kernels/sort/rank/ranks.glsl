// Finds the ranks of a few keys among all, with no help from another workgroup. A key's rank is the
// number of keys that precede it. Equal keys keep the order of their indices.
//
// The workgroup owns a few consecutive keys, and puts them into a search tree. It then reads all the
// other keys, and counts how many fall into each gap between its own. A scan of those counts gives the
// ranks.
//
// Reads: the keys that its caller names
// Needs: TREE_LEVELS, with 2^TREE_LEVELS at most WORKGROUP; ITEMS, the keys that a thread loads at
//        once; and the macros of comparison.glsl
#ifndef SORT_RANK_RANKS_GLSL
#define SORT_RANK_RANKS_GLSL

#include "lib/counting.glsl"
#include "lib/workgroup.glsl"
#include "sort/common/comparison.glsl"
#include "sort/common/search_tree.glsl"

const uint GAPS = 1u << TREE_LEVELS, OWNED = GAPS - 1;

shared Element owned_keys[GAPS];
// For each owned key, how many owned keys precede it.
shared uint local_ranks[GAPS];
shared Element tree[GAPS];
// Gap g lies before the owned key with local rank g.
shared uint gap_counts[GAPS];

// Compares all pairs of owned keys. The threads that share a key take turns at the others.
void rank_owned_keys(uint most_owned) {
  const uint SHARERS = WORKGROUP / GAPS;
  uint mine = thread_index() % GAPS, sharer = thread_index() / GAPS, count = 0;
  if (mine >= most_owned || sharer == SHARERS) return;
  Element key = owned_keys[mine];
  for (uint other = sharer; other < most_owned; other += SHARERS) {
    count += uint(precedes(owned_keys[other], key, other < mine));
  }
  atomicAdd(local_ranks[mine], count);
}

Element successor(Element key) {
#if ELEMENT_WORDS == 1
  return key + 1;
#else
  return key + uvec2(1, key.x == ~0u);
#endif
}

// A key that comes after the owned ones also follows those that equal it, as its successor would.
uint gap_of(Element key, bool is_after_owned) {
  Element next = successor(key), sought = is_after_owned ? next : key;
  uint node = 1;
  [[unroll]] for (uint level = 0; level < TREE_LEVELS; ++level) node = 2 * node + uint(is_below(tree[node], sought));
  return mix(node - GAPS, OWNED, is_below(sought, key));  // The highest key has no successor.
}

// The other keys are numbered as if the owned ones were not there.
void count_other_keys(Address keys, uint others, uint first_owned, uint most_owned) {
  for (uint first = thread_index(); first < others; first += ITEMS * WORKGROUP) {
    uint gaps[ITEMS];
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
      uint other = min(first + item * WORKGROUP, others - 1);
      bool is_after_owned = other >= first_owned;
      Element element = LOAD_ITEM(keys, other + uint(is_after_owned) * most_owned);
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

// Thread t owns the key at first_owned + t, if there is one and t is below `most_owned`, which is at most
// OWNED. For such a thread this returns true, and gives the key as it is stored, and its rank.
bool rank_my_key(Address keys, uint count, uint first_owned, uint most_owned, out Element element, out uint rank) {
  uint thread = thread_index(), owned = min(count - first_owned, most_owned);
  element = Element(0);
  if (thread < owned) element = LOAD_ITEM(keys, first_owned + thread);
  // Too few keys are padded with the highest one. Those come last, and precede nothing.
  Element key = thread < owned ? to_key(element) : Element(~0u);
  if (thread < GAPS) {
    owned_keys[thread] = key;
    local_ranks[thread] = mix(thread, 0u, thread < most_owned);
    gap_counts[thread] = 0;
  }
  barrier();
  rank_owned_keys(most_owned);
  barrier();
  if (thread < OWNED) tree[node_of(local_ranks[thread], TREE_LEVELS)] = key;
  barrier();
  count_other_keys(keys, count - owned, first_owned, most_owned);
  barrier();
  scan_gap_counts();
  barrier();
  if (thread >= owned) return false;
  rank = local_ranks[thread] + gap_counts[local_ranks[thread]];
  return true;
}

#endif
