#version 460
// Scans each digit's row of args.counts in place, one workgroup for each, and puts its total
// in args.totals.
#include "sort/digits.glsl"

const uint PER_THREAD = 16;

void main() {
  uint digit = tile_index();
  Words row = Words(advance(args.counts, 4 * digit * args.row_length));
  uint tiles = ceil_div(item_count(), WORKGROUP * ITEMS);
  uint earlier = 0;
  for (uint stretch = 0; stretch < tiles; stretch += WORKGROUP * PER_THREAD) {
    uint first = stretch + thread_index() * PER_THREAD;
    uint end = min(first + PER_THREAD, tiles);
    uint sum = 0;
    for (uint tile = first; tile < end; ++tile) sum += row.at[tile];
    Scanned scanned = workgroup_scan(sum);
    sum = earlier + scanned.before;
    for (uint tile = first; tile < end; ++tile) {
      uint count = row.at[tile];
      row.at[tile] = sum;
      sum += count;
    }
    earlier += scanned.total;
    barrier();
  }
  if (is_first_thread()) Words(args.totals).at[digit] = earlier;
}
