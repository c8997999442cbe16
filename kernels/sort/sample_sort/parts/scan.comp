#version 460
// Each workgroup scans the counts of one part, and takes whole tiles of the scratch for its items.
//
// Reads:  args.counts, args.row_length
// Writes: args.counts, args.parts, args.tiles, args.control
// Needs:  SORT_TILE, and the macros of control.glsl
#include "sort/common/scan_row.glsl"
#include "sort/sample_sort/control.glsl"

shared uint first_tile;

void main() {
  if (is_declined()) return;
  uint part = tile_index();
  uint size = scan_row(advance(args.counts, 4 * part * args.row_length), ceil_div(item_count(), SORT_TILE));
  uint tiles = ceil_div(size, SORT_TILE);
  if (is_first_thread()) {
    first_tile = atomicAdd(control(CONTROL_GROUP_TILES), tiles);
    Pairs(args.parts).at[part] = uvec2(first_tile, size);
  }
  barrier();
  for (uint tile = thread_index(); tile < tiles; tile += WORKGROUP) {
    uint first = tile * SORT_TILE;
    Quads(args.tiles).at[first_tile + tile] = uvec4(min(size - first, SORT_TILE), part, first, 0);
  }
}
