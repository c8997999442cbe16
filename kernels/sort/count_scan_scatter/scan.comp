#version 460
// The second of a pass's three dispatches. Each workgroup takes one digit, and replaces each tile's
// count of it with the sum over the earlier tiles.
//
// Reads:  args.counts, args.row_length
// Writes: args.counts; each digit's total to args.global_histogram, here just one word for each
// Needs:  the macros of every sort
#include "lib/tile.glsl"
#include "sort/common/scan_row.glsl"

void main() {
  uint digit = tile_index();
  uint total = scan_row(advance(args.counts, 4 * digit * args.row_length), tile_count());
  if (is_first_thread()) Words(args.global_histogram).at[digit] = total;
}
