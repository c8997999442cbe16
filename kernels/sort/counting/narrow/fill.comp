#version 460
// Fills in the sorted keys from their counts. A workgroup writes the part of one tile that one group of
// bins covers, so it scans only the groups' counts and that group's own, however the keys are spread.
// Along the output, each new tile and each new group starts a part. The part of tile t and group g is
// therefore workgroup t + g's.
//
// Reads:  args.counts
// Writes: args.keys_out; which side of args.counts is next
// Needs:  the macros of bins.glsl
#include "sort/counting/narrow/bins.glsl"

// Where each group starts in the output, and later each bin of this workgroup's group.
shared uint starts[GROUP_BINS];

// Scans GROUP_BINS counts into `starts`, from `offset` on, and returns where they end. The other side is
// all zero, and adding both avoids waiting for a load that says which is which.
uint find_starts(uint first_word, uint offset) {
  for (uint first = 0; first < GROUP_BINS; first += WORKGROUP) {
    uint at = first + thread_index();
    uint keys = at < GROUP_BINS ? side_word(0, first_word + at) + side_word(1, first_word + at) : 0;
    Scanned scanned = workgroup_scan(keys);
    if (at < GROUP_BINS) starts[at] = offset + scanned.before;
    offset += scanned.total;
    barrier();
  }
  return offset;
}

// The last bin of the group that starts at or before an offset.
uint bin_at(uint offset) {
  uint bin = 0;
  [[unroll]] for (uint stride = GROUP_BINS / 2; stride != 0; stride /= 2) {
    bin += starts[bin + stride] <= offset ? stride : 0;
  }
  return bin;
}

// A vector's items from `begin` up to `end`. In a large sort they are nearly always all of one bin.
void fill_vector(uint first_bin, uint first, uint begin, uint end) {
  uint bin = bin_at(max(first, begin));
  Element items[VECTOR];
  [[unroll]] for (uint i = 0; i < VECTOR; ++i) items[i] = item_of(first_bin + bin);
  if (bin + 1 < GROUP_BINS && starts[bin + 1] < first + VECTOR) {
    [[unroll]] for (uint i = 1; i < VECTOR; ++i) items[i] = item_of(first_bin + bin_at(first + i));
  }
  if (first >= begin && first + VECTOR <= end) {
    STORE_VECTOR(args.keys_out, first / VECTOR, items, 0);
    return;
  }
  [[unroll]] for (uint i = 0; i < VECTOR; ++i) {
    if (first + i - begin < end - begin) STORE_ITEM(args.keys_out, first + i, items[i]);
  }
}

void main() {
  // count.comp cannot do this itself, because its other workgroups may still have to read the word.
  if (tile_index() == 0 && is_first_thread()) next_side = 1 - this_side;
  if (tile_index() >= tile_count() + GROUPS - 1) return;

  uint group = 0, start = 0;
  if (GROUPS > 1) {
    find_starts(0, 0);
    [[unroll]] for (uint stride = GROUPS / 2; stride != 0; stride /= 2) {
      group += starts[group + stride] / TILE + group + stride <= tile_index() ? stride : 0;
    }
    start = starts[group];
    barrier();
  }
  uint first = (tile_index() - group) * TILE;
  uint begin = max(start, first), end = min(find_starts(FIRST_BIN + group * GROUP_BINS, start), first + TILE);
  if (begin >= end) return;
  for (uint at = (begin / VECTOR + thread_index()) * VECTOR; at < end; at += WORKGROUP * VECTOR) {
    fill_vector(group * GROUP_BINS, at, begin, end);
  }
}
