#version 460
// Scans each segment with a workgroup of its own. A part of a long segment is read twice: first for the total that
// the later parts wait for, and then from the cache for the scan.
//
// Reads:  what parts.glsl reads
// Writes: args.target
// Needs:  INCLUSIVE, and the macros of parts.glsl but GATHER
#define GATHER 0
#include "scan/tile_scan.glsl"
#include "segments/per_segment/parts.glsl"

void scan_after(Value carry, Range range) {
  [[dont_unroll]] for (uint first = range.begin; first < range.end; first += TILE) {
    load_from(first, range.end, values);
    Scanned subgroups = scan_subgroups(scan_rows());
    Value prefix = combine(carry, subgroups.before);
    Items mine = Items(first_item_address(advance(args.target, first * RESULT_BYTES), 0, RESULT_BYTES));
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      if (is_among(item, range.end - first))
        SET_ITEM_OF(mine, item * SUBGROUP, to_element(combine(prefix, values[item])));
    }
    carry = combine(carry, subgroups.total);
    barrier();
  }
}

void work_on_whole() { scan_after(IDENTITY, whole); }

void work_on_part(uint mark, Range part) {
  start_look_back(mark, total_of(part));
  scan_after(finish_look_back(mark), part);
}
