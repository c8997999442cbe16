// One tile of a part, and how its items get into registers.
//
// Reads: what items.glsl reads
// Needs: the macros of items.glsl and stage.glsl
#ifndef SORT_SAMPLE_SORT_TILE_GLSL
#define SORT_SAMPLE_SORT_TILE_GLSL

#include "sort/sample_sort/items.glsl"
#include "sort/interpolation/stage.glsl"

struct Tile {
  uint index;  // in the source
  uint valid;  // how many of its items lie within the part
  uint part;
  uint first;  // the index in the part of its first item
};

Tile tile_of_input(uint index) { return Tile(index, min(item_count() - index * TILE, TILE), 0, index * TILE); }

// The padding is 0. Only a part's last tile has any, and so only that tests each item.
void load_keys(Tile tile, out Element keys[ITEMS]) {
  uint first = tile.index * TILE + striped_index(0);
  if (tile.valid == TILE) {
    EACH_ITEM keys[item] = key_in(first, item * SUBGROUP);
  } else {
    EACH_ITEM keys[item] = striped_index(item) < tile.valid ? key_in(first, item * SUBGROUP) : Element(0);
  }
}

void load_values(Tile tile, out SortValue values[ITEMS]) {
  uint first = tile.index * TILE + striped_index(0);
  if (INDEX_VALUES == 1 || tile.valid == TILE) {
    EACH_ITEM values[item] = value_in(first, item * SUBGROUP);
  } else {
    EACH_ITEM values[item] = striped_index(item) < tile.valid ? value_in(first, item * SUBGROUP) : SortValue(0);
  }
}

#endif
