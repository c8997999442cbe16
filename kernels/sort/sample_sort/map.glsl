// A monotone map from keys to bins, which is much quicker than a search among splitters.
//
// A key's position is where it lies in the range of the sample, as a fraction of 32 bits. The map cuts the
// positions into CELLS equal cells. Each cell has a share of the bins in proportion to its samples, and
// spreads its positions evenly over that share.
//
// args.maps has for each part a Map, and then an entry for each cell: halves(the width of its share, the
// start), with 16 - LEVELS bits after the point.
//
// Needs: CELLS, which is a power of two; LEVELS; MAP_HEADER_WORDS
#ifndef SORT_SAMPLE_SORT_MAP_GLSL
#define SORT_SAMPLE_SORT_MAP_GLSL

#include "lib/element.glsl"

// Each word of the keys has its own range.
struct Map {
  Element lowest;
  Element highest;
  Element factor;  // stretches each word's range over 32 bits
  uint suits;      // whether the map fills the bins evenly; if not, the splitters decide
};
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Maps { Map header; };

Address address_of_map(uint part) { return advance(args.maps, 4 * part * (MAP_HEADER_WORDS + CELLS)); }
#define map_of(part) Maps(address_of_map(part)).header
#define map_entry(part, cell) Words(address_of_map(part)).at[MAP_HEADER_WORDS + (cell)]

#if ELEMENT_WORDS == 1
Map map_between(uint lowest, uint highest) { return Map(lowest, highest, ~0u / max(highest - lowest, 1), 0); }
uint position_of(uint key, Map map) { return (clamp(key, map.lowest, map.highest) - map.lowest) * map.factor; }
#else
// Each value of the high word gets an equal share of the positions, which the low word divides. So keys
// such as a tile and a depth lose none to the bits between their fields.
Map map_between(uvec2 lowest, uvec2 highest) {
  uvec2 spans = highest - lowest;
  return Map(lowest, highest, ~0u / uvec2(max(spans.x, 1), min(spans.y, ~1u) + 1), 0);
}
uint position_of(uvec2 key, Map map) {
  uint low = mix(mix(key.x, 0u, key.y < map.lowest.y), ~0u, key.y > map.highest.y);
  uvec2 stretched = (clamp(uvec2(low, key.y), map.lowest, map.highest) - map.lowest) * map.factor;
  return stretched.y + high_product(stretched.x, map.factor.y);
}
#endif

uint cell_of(uint position) { return position >> 32 - findMSB(CELLS); }

// The bin, with 32 - LEVELS bits after the point. The entry's low half adds less than the last bit of the
// start, which cannot reach the next cell's share.
uint place_among_bins(uint position, uint entry) { return entry + (position * CELLS >> 16) * (entry & 0xFFFF); }
uint bin_of(uint position, uint entry) { return place_among_bins(position, entry) >> 32 - LEVELS; }

#endif
