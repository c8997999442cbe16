// Moves a tile between memory and registers, with coalesced accesses.
//
// Each subgroup owns a consecutive part of the tile, in ROWS rows. In a row each lane has VECTOR
// neighbouring items: 16 bytes of them where ITEMS allows, so that one instruction moves them. So
// vectors are striped over the lanes, and a thread's items are not consecutive.
//
// Reads and writes: the arrays that its caller names
// Needs: WORKGROUP, ITEMS. UNALIGNED is 1 if an array may not start at a multiple of 16 bytes. A
//        kernel may define STRIPED as 1, to have one item for each lane in a row. With SHORT_TILES, tiles
//        are seldom full, so those that are whole vectors keep their vector accesses.
//        Where results are wider than items, it is they that take the 16 bytes, unless the kernel
//        defines STORES_NO_TILES as 1. MOST_VECTOR, if defined, limits a vector of narrow items.
#ifndef LIB_TILE_GLSL
#define LIB_TILE_GLSL

#include "lib/storage.glsl"
#include "lib/subgroup.glsl"

#if UNALIGNED || STRIPED
#define VECTOR 1
#elif defined(ITEM_BITS)
#include "lib/narrow_vectors.glsl"
#elif ITEMS * ELEMENT_WORDS % 4 == 0
#define VECTOR (4 / ELEMENT_WORDS)
#else
#define VECTOR 1
#endif
const uint ROWS = ITEMS / VECTOR;
const uint TILE = WORKGROUP * ITEMS;

uint tile_count() { return ceil_div(item_count(), TILE); }

// Where in the tile this thread's item is.
uint place_in_tile(uint item) {
  return subgroup_index() * SUBGROUP * ITEMS + lane_index() * VECTOR +
         item / VECTOR * SUBGROUP * VECTOR + item % VECTOR;
}

#if VECTOR == 1
#define Vector Element
Element element_in(Vector vector, uint index) { return vector; }
#define VECTOR_OF_ALL(element) element
#define LOAD_VECTOR LOAD_ITEM
#define STORE_VECTOR(array, index, items, first) STORE_ITEM(array, index, items[first])
#elif !defined(ITEM_BITS)
#define Vector uvec4
#if ELEMENT_WORDS == 1
Element element_in(Vector vector, uint index) { return vector[index]; }
#define VECTOR_OF(items, first) \
  uvec4(items[first], items[first + 1], items[first + 2], items[first + 3])
#else
Element element_in(Vector vector, uint index) { return index == 0 ? vector.xy : vector.zw; }
#define VECTOR_OF(items, first) uvec4(items[first], items[first + 1])
#endif
#define VECTOR_OF_ALL(element) uvec4(uvec2(element), uvec2(element))
#define LOAD_VECTOR(array, index) Quads(array).at[index]
#define STORE_VECTOR(array, index, items, first) Quads(array).at[index] = VECTOR_OF(items, first)
#endif

Address first_item_address(Address array, uint tile, uint item_bytes) {
  return advance(array, (tile * TILE + place_in_tile(0)) * item_bytes);
}

// Items past the count read as `padding`.
void load_tile(Address source, uint tile, Element padding, out Element items[ITEMS]) {
  Address first = first_item_address(source, tile, ITEM_BYTES);
  uint remaining = item_count() - tile * TILE;
  if (remaining >= TILE) {
    UNROLL for (uint row = 0; row < ROWS; ++row) {
      Vector vector = LOAD_VECTOR(first, row * SUBGROUP);
      UNROLL for (uint i = 0; i < VECTOR; ++i) items[row * VECTOR + i] = element_in(vector, i);
    }
#if SHORT_TILES
  } else if (remaining % VECTOR == 0) {
    UNROLL for (uint row = 0; row < ROWS; ++row) {
      Vector vector = VECTOR_OF_ALL(padding);
      if (place_in_tile(row * VECTOR) < remaining) vector = LOAD_VECTOR(first, row * SUBGROUP);
      UNROLL for (uint i = 0; i < VECTOR; ++i) items[row * VECTOR + i] = element_in(vector, i);
    }
#endif
  } else {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      items[item] = padding;
      if (place_in_tile(item) < remaining) {
        items[item] = LOAD_ITEM(first, item / VECTOR * SUBGROUP * VECTOR + item % VECTOR);
      }
    }
  }
}

#if !STORES_NO_TILES
void store_tile(Address target, uint tile, Element items[ITEMS]) {
  Address first = first_item_address(target, tile, RESULT_BYTES);
  uint remaining = item_count() - tile * TILE;
  if (remaining >= TILE) {
    UNROLL for (uint row = 0; row < ROWS; ++row) {
      STORE_VECTOR(first, row * SUBGROUP, items, row * VECTOR);
    }
#if SHORT_TILES
  } else if (remaining % VECTOR == 0) {
    UNROLL for (uint row = 0; row < ROWS; ++row) {
      if (place_in_tile(row * VECTOR) < remaining) STORE_VECTOR(first, row * SUBGROUP, items, row * VECTOR);
    }
#endif
  } else {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      if (place_in_tile(item) < remaining) {
        STORE_ITEM(first, item / VECTOR * SUBGROUP * VECTOR + item % VECTOR, items[item]);
      }
    }
  }
}
#endif

#endif
