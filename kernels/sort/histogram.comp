#version 460
// Counts the digits of args.source for all PASSES passes in one read.
#include "sort/digits.glsl"
#include "lib/tile.glsl"

shared uint bins[PASSES * RADIX];

void count_digits(Element element) {
  [[unroll]] for (uint pass = 0; pass < PASSES; ++pass) {
    atomicAdd(bins[pass * RADIX + digit_of(to_key(element), pass)], 1);
  }
}

void main() {
  if (tile_index() >= tile_count()) return;
  for (uint bin = thread_index(); bin < PASSES * RADIX; bin += WORKGROUP) bins[bin] = 0;
  barrier();

  // From the end, so that the first pass finds its first tiles in the cache.
  for (uint turn = tile_index(); turn < tile_count(); turn += group_count()) {
    uint tile = tile_count() - 1 - turn;
    Element items[ITEMS];
    load_tile(args.source, tile, Element(0), items);
    uint remaining = item_count() - tile * TILE;
    if (remaining >= TILE) {
      UNROLL for (uint item = 0; item < ITEMS; ++item) count_digits(items[item]);
    } else {
      UNROLL for (uint item = 0; item < ITEMS; ++item) {
        if (place_in_tile(item) < remaining) count_digits(items[item]);
      }
    }
  }
  barrier();

  for (uint bin = thread_index(); bin < PASSES * RADIX; bin += WORKGROUP) {
    if (bins[bin] != 0) atomicAdd(table(BINS + bin), bins[bin]);
  }
}
