// How a binary search tree of 2^levels - 1 keys lies in an array. The root is node 1, and node i has
// the children 2i and 2i + 1. The nodes of a level are neighbours, so lanes that take different paths
// read different banks of shared memory.
//
// It touches no memory and needs no macros.
#ifndef SORT_COMMON_SEARCH_TREE_GLSL
#define SORT_COMMON_SEARCH_TREE_GLSL

// The node that an in-order walk of the tree reaches after `rank` others.
uint node_of(uint rank, uint levels) { return ((1u << levels) + rank + 1) >> (findLSB(rank + 1) + 1); }

#endif
