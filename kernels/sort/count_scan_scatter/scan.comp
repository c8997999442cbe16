#version 460
// The second of a pass's three dispatches. Each workgroup takes one digit, and replaces each tile's
// count of it with the sum over the earlier tiles.
//
// Reads:  args.counts, args.row_length
// Writes: args.counts; each digit's total to args.global_histogram, here just one word for each
// Needs:  the macros of every sort
#include "sort/common/keys.glsl"

const uint PER_THREAD = 16;

void main() {
  uint digit = tile_index();
  Words row = Words(advance(args.counts, 4 * digit * args.row_length));
  uint tiles = tile_count();
  uint earlier = 0;
  for (uint chunk = 0; chunk < tiles; chunk += WORKGROUP * PER_THREAD) {
    uint first = chunk + thread_index() * PER_THREAD;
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
  if (is_first_thread()) Words(args.global_histogram).at[digit] = earlier;
}
