// The scan_rows() of tile_scan.glsl for 64-bit items. Its rows are those of lib/tile.glsl, in each of which a lane has one
// vector. A vector holds at most two such items, so a scan of the lanes for each row would be most of the work. Here one
// such scan serves BATCH rows: the vectors' totals pass through shared memory, from which each lane takes BATCH
// consecutive ones.
//
// It touches shared memory only.
// Needs: what tile_scan.glsl defines before it, and a SUBGROUP of at least BATCH lanes
#ifndef SCAN_ROW_BATCHES_GLSL
#define SCAN_ROW_BATCHES_GLSL

// A spare slot after every RUN totals avoids bank conflicts.
const uint BATCH = 4, RUN = min(SUBGROUP, 16), ROW_SLOTS = SUBGROUP + SUBGROUP / RUN;
shared Value vector_totals[SUBGROUPS * BATCH * ROW_SLOTS];

uint slot_of(uint vector) { return subgroup_index() * BATCH * ROW_SLOTS + vector + vector / RUN; }
#define my_vector_total(row) vector_totals[slot_of(lane_index()) + (row) * ROW_SLOTS]

// Replaces each total with that of all before it, from `earlier` on. Returns the total after the last.
Value scan_vector_totals(Value earlier) {
  uint first = slot_of(lane_index() * BATCH);
  Value totals[BATCH];
  subgroup_sync();
  totals[0] = vector_totals[first];
  UNROLL for (uint i = 1; i < BATCH; ++i) totals[i] = combine(totals[i - 1], vector_totals[first + i]);
  Scanned lanes = subgroup_scan(totals[BATCH - 1]);
  Value before = combine(earlier, lanes.before);
  vector_totals[first] = before;
  UNROLL for (uint i = 1; i < BATCH; ++i) vector_totals[first + i] = combine(before, totals[i - 1]);
  subgroup_sync();
  return combine(earlier, lanes.total);
}

// Makes each value include the earlier ones of its vector, and returns the last.
Value scan_vector(uint row) {
  if (row >= ROWS) return IDENTITY;
  UNROLL for (uint item = row * VECTOR + 1; item < (row + 1) * VECTOR; ++item) {
    values[item] = combine(values[item - 1], values[item]);
  }
  return values[(row + 1) * VECTOR - 1];
}

void finish_vector(uint row, Value earlier) {
  const uint SHIFT = 1 - INCLUSIVE;
  UNROLL for (uint item = (row + 1) * VECTOR; item > row * VECTOR + SHIFT; --item) {
    values[item - 1] = combine(earlier, values[item - 1 - SHIFT]);
  }
  if (INCLUSIVE == 0) values[row * VECTOR] = earlier;
}

Value scan_rows() {
  Value total = IDENTITY;
  UNROLL for (uint first = 0; first < ROWS; first += BATCH) {
    UNROLL for (uint i = 0; i < BATCH; ++i) my_vector_total(i) = scan_vector(first + i);
    total = scan_vector_totals(total);
    UNROLL for (uint i = 0; i < BATCH; ++i) {
      if (first + i < ROWS) finish_vector(first + i, my_vector_total(i));
    }
  }
  return total;
}

#endif
