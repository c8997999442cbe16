// How a tile of a segmented scan or reduction learns its carry (see tails.glsl). There are three ways:
//   LOOKS_BACK     from the tails that earlier tiles of the same dispatch publish
//   READS_CARRIES  from args.carries, which earlier dispatches have filled
//   neither        no segment crosses the edge of a tile, so there is no carry
//
// Reads: args.source; args.carries, or what lib/lookback.glsl reads and writes
// Needs: LOOKS_BACK, READS_CARRIES, and the macros of tile_scan.glsl and of that way's file
#ifndef SEGMENTS_CARRY_GLSL
#define SEGMENTS_CARRY_GLSL

#include "segments/tile_scan.glsl"

// It is a global variable because the look-back's fall-back needs it.
Window window;

#if LOOKS_BACK

#define OLDEST_TILE int(window.carried_start / TILE)
#define PASSES_PREFIX_ON (window.last_start < window.begin)
#include "lib/lookback.glsl"
#include "lib/recompute.glsl"

// Only the carried segment's items count. For the oldest tile those are its tail.
Value recompute_tile_total(uint tile) {
  return subgroup_total_of(max(window.carried_start, tile * TILE), (tile + 1) * TILE);
}

// The first subgroup also loads one item for each lane from just before the tile. Where the carried
// segment starts among those, the tile needs nothing from the others.
Element item_before_tile = INITIAL;

bool is_carry_short() { return window.begin - window.carried_start <= SUBGROUP; }

Value short_carry() {
  uint distance = SUBGROUP - lane_index();
  bool is_carried = distance <= window.begin - window.carried_start;
  return subgroup_reduce(or_identity(is_carried, to_value(item_before_tile, window.begin - distance)));
}

void start_tile(uint tile) {
  if (tile != 0 && subgroup_index() == 0) {
    item_before_tile = LOAD_ITEM(args.source, tile * TILE - SUBGROUP + lane_index());
  }
  window = load_window(tile);
  finish_arriving();
}

#else

#if READS_CARRIES
#include "segments/tails.glsl"
Value known_carry(uint tile) { return load_tail(tile).total; }
#else
Value known_carry(uint tile) { return IDENTITY; }
#endif

void start_tile(uint tile) { window = load_window(tile); }

void work_on_tile(uint tile);
void take_tiles() {
  if (tile_index() < tile_count()) work_on_tile(tile_index());
}

#endif

#endif
