// Finds the ranks of a few keys among all, with no help from another workgroup. A key's rank is the
// number of keys that precede it. Equal keys keep the order of their indices.
//
// The workgroup owns a few consecutive keys, and puts them into a search tree. It then reads all the
// other keys, and counts how many fall into each gap between its own. A scan of those counts gives the
// ranks.
//
// Reads: the keys that its caller names
// Needs: TREE_LEVELS, with 2^TREE_LEVELS at most WORKGROUP; ITEMS, the keys that a thread loads at
//        once; and the macros of comparison.glsl. A kernel may define RANKS_ENTRIES as 1, if its keys
//        are those of lib/entry.glsl and all differ.
#ifndef SORT_RANK_RANKS_GLSL
#define SORT_RANK_RANKS_GLSL

#include "lib/counting.glsl"
#include "lib/workgroup.glsl"
#include "sort/common/comparison.glsl"
#include "sort/common/search_tree.glsl"

const uint GAPS = 1u << TREE_LEVELS, OWNED = GAPS - 1;

#if RANKS_ENTRIES
#include "lib/entry.glsl"
#define Ranked Entry
#define LOAD_RANKED load_entry
Entry key_of(Entry entry) { return entry; }
#else
#define Ranked Element
#define LOAD_RANKED LOAD_ITEM
#define key_of to_key
#endif

shared Ranked owned_keys[GAPS];
// For each owned key, how many owned keys precede it.
shared uint local_ranks[GAPS];
shared Ranked tree[GAPS];
// Gap g lies before the owned key with local rank g.
shared uint gap_counts[GAPS];

// Compares all pairs of owned keys. The threads that share a key take turns at the others.
void rank_owned_keys(uint most_owned) {
  const uint SHARERS = WORKGROUP / GAPS;
  uint mine = thread_index() % GAPS, sharer = thread_index() / GAPS, count = 0;
  if (mine >= most_owned || sharer == SHARERS) return;
  Ranked key = owned_keys[mine];
  for (uint other = sharer; other < most_owned; other += SHARERS) {
    count += uint(mix(is_below(owned_keys[other], key), !is_below(key, owned_keys[other]), other < mine));
  }
  atomicAdd(local_ranks[mine], count);
}

uint gap_before(Ranked key) {
  uint node = 1;
  [[unroll]] for (uint level = 0; level < TREE_LEVELS; ++level) node = 2 * node + uint(is_below(tree[node], key));
  return node - GAPS;
}

#if RANKS_ENTRIES
uint gap_of(Entry key, bool is_after_owned) { return gap_before(key); }
#else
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
  return mix(gap_before(sought), OWNED, is_below(sought, key));  // The highest key has no successor.
}
#endif

// The other keys are numbered as if the owned ones were not there.
void count_other_keys(Address keys, uint others, uint first_owned, uint most_owned) {
  for (uint first = thread_index(); first < others; first += ITEMS * WORKGROUP) {
    uint gaps[ITEMS];
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
      uint other = min(first + item * WORKGROUP, others - 1);
      bool is_after_owned = other >= first_owned;
      Ranked element = LOAD_RANKED(keys, other + uint(is_after_owned) * most_owned);
      gaps[item] = gap_of(key_of(element), is_after_owned);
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
bool rank_my_key(Address keys, uint count, uint first_owned, uint most_owned, out Ranked element, out uint rank) {
  uint thread = thread_index(), owned = min(count - first_owned, most_owned);
  element = Ranked(0);
  if (thread < owned) element = LOAD_RANKED(keys, first_owned + thread);
  // Too few keys are padded with the highest one. Those come last, and precede nothing.
  Ranked key = thread < owned ? key_of(element) : Ranked(~0u);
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
