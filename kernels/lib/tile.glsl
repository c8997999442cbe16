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
#ifndef LIB_TILE_GLSL
#define LIB_TILE_GLSL

#include "lib/element.glsl"
#include "lib/subgroup.glsl"

#if ITEMS * ELEMENT_WORDS % 4 == 0 && !UNALIGNED && !STRIPED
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
#define Vectors Elements
Element element_in(Vector vector, uint index) { return vector; }
#define VECTOR_OF(items, first) items[first]
#elif ELEMENT_WORDS == 1
#define Vector uvec4
#define Vectors Quads
Element element_in(Vector vector, uint index) { return vector[index]; }
#define VECTOR_OF(items, first) \
  uvec4(items[first], items[first + 1], items[first + 2], items[first + 3])
#else
#define Vector uvec4
#define Vectors Quads
Element element_in(Vector vector, uint index) { return index == 0 ? vector.xy : vector.zw; }
#define VECTOR_OF(items, first) uvec4(items[first], items[first + 1])
#endif

Address first_item_address(Address array, uint tile) {
  return advance(array, (tile * TILE + place_in_tile(0)) * ELEMENT_BYTES);
}

// Items past the count read as `padding`.
void load_tile(Address source, uint tile, Element padding, out Element items[ITEMS]) {
  Address first = first_item_address(source, tile);
  uint remaining = item_count() - tile * TILE;
  if (remaining >= TILE) {
    UNROLL for (uint row = 0; row < ROWS; ++row) {
      Vector vector = Vectors(first).at[row * SUBGROUP];
      UNROLL for (uint i = 0; i < VECTOR; ++i) items[row * VECTOR + i] = element_in(vector, i);
    }
#if SHORT_TILES
  } else if (remaining % VECTOR == 0) {
    UNROLL for (uint row = 0; row < ROWS; ++row) {
      Vector vector = Vector(uvec4(uvec2(padding), uvec2(padding)));
      if (place_in_tile(row * VECTOR) < remaining) vector = Vectors(first).at[row * SUBGROUP];
      UNROLL for (uint i = 0; i < VECTOR; ++i) items[row * VECTOR + i] = element_in(vector, i);
    }
#endif
  } else {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      items[item] = padding;
      if (place_in_tile(item) < remaining) {
        items[item] = Elements(first).at[item / VECTOR * SUBGROUP * VECTOR + item % VECTOR];
      }
    }
  }
}

void store_tile(Address target, uint tile, Element items[ITEMS]) {
  Address first = first_item_address(target, tile);
  uint remaining = item_count() - tile * TILE;
  if (remaining >= TILE) {
    UNROLL for (uint row = 0; row < ROWS; ++row) {
      Vectors(first).at[row * SUBGROUP] = VECTOR_OF(items, row * VECTOR);
    }
#if SHORT_TILES
  } else if (remaining % VECTOR == 0) {
    UNROLL for (uint row = 0; row < ROWS; ++row) {
      if (place_in_tile(row * VECTOR) < remaining) Vectors(first).at[row * SUBGROUP] = VECTOR_OF(items, row * VECTOR);
    }
#endif
  } else {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      if (place_in_tile(item) < remaining) {
        Elements(first).at[item / VECTOR * SUBGROUP * VECTOR + item % VECTOR] = items[item];
      }
    }
  }
}

#endif
