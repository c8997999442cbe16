// Finds the bins of a tile's keys, by its part's map or by its splitters. Either takes the end of the stage.
//
// Reads: args.maps, and what splitters.glsl reads
// Needs: the macros of splitters.glsl
#ifndef SORT_SAMPLE_SORT_BINS_GLSL
#define SORT_SAMPLE_SORT_BINS_GLSL

#include "sort/sample_sort/splitters.glsl"

#define staged_entry(cell) stage[STAGE_WORDS - CELLS + (cell)]

void apply_map(Tile tile, Map map, Element elements[ITEMS], out uint bins[ITEMS]) {
  UNROLL for (uint first = 0; first < CELLS; first += WORKGROUP) {
    uint cell = first + thread_index();
    if (cell < CELLS) staged_entry(cell) = map_entry(tile.part, cell);
  }
  barrier();
  EACH_ITEM {
    uint position = position_of(to_key(elements[item]), map);
    bins[item] = bin_of(position, staged_entry(cell_of(position)));
  }
}

// The padding after the tile's valid items gets the bin BINS. This has a barrier.
void find_bins(Tile tile, Element elements[ITEMS], out uint bins[ITEMS]) {
  Map map = map_of(tile.part);
  if (map.suits != 0) {
    apply_map(tile, map, elements, bins);
  } else {
    search_splitters(tile, map, elements, bins);
  }
  if (tile.valid == TILE) return;
  EACH_ITEM bins[item] = striped_index(item) < tile.valid ? bins[item] : BINS;
}

#endif
