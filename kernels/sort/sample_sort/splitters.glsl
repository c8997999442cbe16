// Finds a key's bin as the number of its part's splitters that precede it. A splitter is a key with its
// index, so the copies of a common key fill several bins, in input order.
//
// The search tree in shared memory has one word of each splitter: the key, or a 64-bit key's position. If
// no two splitters have the same word, few keys do, and the words alone decide.
//
// Reads: args.splitters, args.splitter_indices
// Needs: BINS, which is at most 2^LEVELS, and the macros of what it includes
#ifndef SORT_SAMPLE_SORT_SPLITTERS_GLSL
#define SORT_SAMPLE_SORT_SPLITTERS_GLSL

#include "sort/common/comparison.glsl"
#include "sort/common/search_tree.glsl"
#include "sort/sample_sort/map.glsl"
#include "sort/sample_sort/tile.glsl"

const uint NODES = 1u << LEVELS, SPLITTERS = BINS - 1;
#define tree_word(node) stage[STAGE_WORDS - NODES + (node)]

uint word_of(Element key, Map map) { return ELEMENT_WORDS == 1 ? top_word(key) : position_of(key, map); }

// Returns whether two splitters have the same word. The nodes that are left over get the highest word.
bool load_tree(uint part, Map map) {
  Elements splitters = Elements(advance(args.splitters, part * NODES * ELEMENT_BYTES));
  uint repeats = 0;
  UNROLL for (uint first = 0; first < NODES - 1; first += WORKGROUP) {
    uint rank = min(first + thread_index(), NODES - 2), last = min(rank, SPLITTERS - 1);
    uint word = word_of(splitters.at[node_of(last, LEVELS)], map);
    uint next = word_of(splitters.at[node_of(min(last + 1, SPLITTERS - 1), LEVELS)], map);
    repeats |= uint(word == next) & uint(rank + 1 < SPLITTERS);
    if (first + thread_index() < NODES - 1) tree_word(node_of(rank, LEVELS)) = rank < SPLITTERS ? word : ~0u;
  }
  return workgroup_reduce(repeats) != 0;
}

// Whether a splitter precedes a key that has the same word.
bool wins_tie(uint node, Tile tile, Element key, uint index) {
  uint at = tile.part * NODES + node, own_index = Words(args.splitter_indices).at[at];
#if ELEMENT_WORDS == 2
  if (own_index != ~0u) return precedes(Elements(args.splitters).at[at], key, own_index < index);
#endif
  return own_index < index;
}

void search_splitters(Tile tile, Map map, Element elements[ITEMS], out uint nodes[ITEMS]) {
  bool has_repeats = load_tree(tile.part, map);
  uint words[ITEMS];
  EACH_ITEM {
    words[item] = word_of(to_key(elements[item]), map);
    nodes[item] = 1;
  }
  if (has_repeats) {
    [[dont_unroll]] for (uint level = 0; level < LEVELS; ++level) {
      EACH_ITEM {
        uint node = nodes[item], word = tree_word(node);
        bool goes_right = word < words[item];
        if (word == words[item]) goes_right = wins_tie(node, tile, to_key(elements[item]), tile.first + striped_index(item));
        nodes[item] = 2 * node + uint(goes_right);
      }
    }
  } else {
    UNROLL for (uint level = 0; level < LEVELS; ++level) {
      EACH_ITEM nodes[item] = 2 * nodes[item] + uint(tree_word(nodes[item]) < words[item]);
    }
  }
  EACH_ITEM nodes[item] -= NODES;
}

#endif
