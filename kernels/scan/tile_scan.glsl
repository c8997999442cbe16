// The scan of one tile in registers. The operator need not commute.
//
// Reads and writes: the arrays that its caller names
// Needs: INCLUSIVE, and the macros of lib/operator.glsl and lib/tile.glsl. BATCHES_ROWS is 0 if it is not defined.
#ifndef SCAN_TILE_SCAN_GLSL
#define SCAN_TILE_SCAN_GLSL

#include "lib/operator.glsl"
#include "lib/tile.glsl"
#include "lib/workgroup.glsl"

// This thread's items of the tile, arranged as lib/tile.glsl describes.
Value values[ITEMS];

void load_values(Address source, uint tile) {
  load_tile(source, tile, INITIAL, values);
  UNROLL for (uint item = 0; item < ITEMS; ++item) values[item] = to_value(values[item], 0);
}

// A thread's items are not consecutive, so this is useful only if the operator commutes.
Value thread_total() {
  Value total = values[0];
  UNROLL for (uint item = 1; item < ITEMS; ++item) total = combine(total, values[item]);
  return total;
}

// Scans this subgroup's part of the tile, and returns its total.
#if BATCHES_ROWS
#include "scan/row_batches.glsl"
#else
Value scan_rows() {
  Value earlier_rows = IDENTITY;
  UNROLL for (uint first = 0; first < ITEMS; first += VECTOR) {
    Value vector_total = values[first];
    UNROLL for (uint i = 1; i < VECTOR; ++i) {
      vector_total = combine(vector_total, values[first + i]);
    }
    Scanned row = subgroup_scan(vector_total);
    Value running = combine(earlier_rows, row.before);
    UNROLL for (uint i = 0; i < VECTOR; ++i) {
      Value next = combine(running, values[first + i]);
      values[first + i] = INCLUSIVE == 1 ? next : running;
      running = next;
    }
    earlier_rows = combine(earlier_rows, row.total);
  }
  return earlier_rows;
}
#endif

void store_values(Address target, uint tile, Value prefix) {
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    values[item] = to_element(combine(prefix, values[item]));
  }
  store_tile(target, tile, values);
}

#endif
