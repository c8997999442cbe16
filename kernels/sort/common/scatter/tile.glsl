// One tile of a scatter, and how its items get into registers.
//
// Reads: the pass's source buffers
// Needs: WORKGROUP, ITEMS
#ifndef SORT_COMMON_SCATTER_TILE_GLSL
#define SORT_COMMON_SCATTER_TILE_GLSL

#include "sort/common/keys.glsl"
#include "sort/common/ping_pong.glsl"
#include "sort/common/tiles.glsl"

struct Tile {
  uint index;
  uint valid;  // how many of its items lie within the count; only the last tile has fewer than TILE
  Pass pass;
  PingPong keys;
};

// Loads this thread's striped items of a tile, or `padding` past the count. It is a macro because
// keys and values have different types.
#define LOAD_STRIPED(items, tile, Buffer, LOAD, array, bytes, padding)                      \
  Buffer source = Buffer(advance(array, (tile.index * TILE + striped_index(0)) * (bytes))); \
  int left = int(tile.valid - striped_index(0));                                            \
  if (tile.valid == TILE) {                                                                 \
    UNROLL for (uint i = 0; i < ITEMS; ++i) items[i] = LOAD(source, i * SUBGROUP);          \
  } else {                                                                                  \
    UNROLL for (uint i = 0; i < ITEMS; ++i) {                                               \
      items[i] = padding;                                                                   \
      if (int(i * SUBGROUP) < left) items[i] = LOAD(source, i * SUBGROUP);                  \
    }                                                                                       \
  }
#define LOAD_WHOLE(source, index) source.at[index]

// The padding has the highest digit and comes last in the tile, so it gets the last ranks, which
// are never stored. count_digits() maps the items to Keys later, so that nothing waits for them
// here.
void load_keys(Tile tile, out Element keys[ITEMS]) {
  LOAD_STRIPED(keys, tile, Items, ITEM_OF, tile.keys.source, ITEM_BYTES, from_key(LAST_KEY))
}

#endif
