#version 460
// The first dispatch of onesweep, the top-digit route and the counting sort. It reads the keys once
// to build the global histogram of every pass, and clears what the scatters need to find zero.
//
// Reads:  args.source; the word HISTOGRAM_NEXT_SIDE of args.global_histogram
// Writes: args.global_histogram; the tickets and states in args.tables; with FILLS_KEYS,
//         args.packed_keys; with WRITES_GRIDS, what scatter_grids.glsl writes
// Needs:  PASSES, BIN_COPIES, FILLS_KEYS, STATE_BLOCK_ITEMS, STATE_BLOCK_ROWS. WRITES_GRIDS is 0 if it is not defined.
#include "lib/tile.glsl"
#include "sort/common/global_histogram.glsl"
#include "sort/common/tables.glsl"
#if WRITES_GRIDS
#include "sort/onesweep/scatter_grids.glsl"
#endif

// Random digits would collide in the banks of shared memory, and that would limit this kernel. So
// each digit has a row of COLUMNS counters, one in each bank: BIN_COPIES for each pass. Neighbouring
// lanes take the passes in different orders or use different copies, and so never share a column.
const uint COLUMNS = PASSES * BIN_COPIES;
shared uint bins[RADIX * COLUMNS];
shared uint varying_passes;

const uint BINS_PER_THREAD = (ALL_BINS + WORKGROUP - 1) / WORKGROUP;
bool has_bin(uint turn) { return ALL_BINS % WORKGROUP == 0 || turn * WORKGROUP + thread_index() < ALL_BINS; }

// Threads take the bins in the order in which shared memory has them.
uint my_bin(uint turn) {
  uint at = turn * WORKGROUP + thread_index();
  return BIN_COPIES == 1 ? at : at % PASSES * RADIX + at / PASSES;
}

void count_digits(Element element) {
  [[unroll]] for (uint turn = 0; turn < PASSES; ++turn) {
#if BIN_COPIES == 1
    atomicAdd(bins[turn * RADIX + digit_of(to_key(element), turn)], 1);
#else
    uint column = (thread_index() + turn * BIN_COPIES) % COLUMNS;
    atomicAdd(bins[digit_of(to_key(element), column / BIN_COPIES) * COLUMNS + column], 1);
#endif
  }
}

uint counted_in(uint bin) {
  if (BIN_COPIES == 1) return bins[bin];
  uint first = bin % RADIX * COLUMNS + bin / RADIX * BIN_COPIES, count = 0;
  // Each lane starts at a different copy, which spreads the reads over the banks.
  [[unroll]] for (uint copy = 0; copy < BIN_COPIES; ++copy) count += bins[first + (bin + copy) % BIN_COPIES];
  return count;
}

#if FILLS_KEYS
// A counting sort's keys fit in one byte or two. Packed, they cost its scatter fewer reads.
void pack_keys(uint tile, Element items[ITEMS], uint remaining) {
  Address target = advance(args.packed_keys, (tile * TILE + place_in_tile(0)) / KEYS_IN_WORD * 4);
  UNROLL for (uint row = 0; row < ROWS; ++row) {
    if (place_in_tile(row * VECTOR) >= remaining) continue;
    uvec4 keys = VECTOR_OF(items, row * VECTOR);
#if KEYS_IN_WORD == 4
    Words(target).at[row * SUBGROUP] = keys.x | keys.y << 8 | keys.z << 16 | keys.w << 24;
#else
    Pairs(target).at[row * SUBGROUP] = keys.xz | keys.yw << 16;
#endif
  }
}
#endif

// Tiles are read from last to first, so that the first scatter finds its first tiles in the cache.
void count_tiles(uint groups) {
  for (uint turn = tile_index(); turn < tile_count(); turn += groups) {
    uint tile = tile_count() - 1 - turn;
    Element items[ITEMS];
    load_tile(args.source, tile, Element(0), items);
    uint remaining = item_count() - tile * TILE;
#if FILLS_KEYS
    pack_keys(tile, items, remaining);
#endif
    if (remaining >= TILE) {
      UNROLL for (uint item = 0; item < ITEMS; ++item) count_digits(items[item]);
    } else {
      UNROLL for (uint item = 0; item < ITEMS; ++item) {
        if (place_in_tile(item) < remaining) count_digits(items[item]);
      }
    }
  }
}

// Also records the passes whose digit varies, which it does if any key's differs from the first's.
void add_to_global_histogram(uint side, Key first_key) {
  uint passes = 0;
  for (uint turn = 0; turn < BINS_PER_THREAD; ++turn) {
    uint bin = my_bin(turn);
    uint count = has_bin(turn) ? counted_in(bin) : 0;
    if (count == 0) continue;
    atomicAdd(histogram_bin(side, bin), count);
    passes |= uint(bin % RADIX != digit_of(first_key, bin / RADIX)) << bin / RADIX;
  }
  if (PASSES == 1) return;
  atomicOr(varying_passes, passes);
  barrier();
  if (is_first_thread()) atomicOr(histogram_word(HISTOGRAM_VARYING + side), varying_passes);
}

// All workgroups share this. The states have STATE_BLOCK_ROWS rows for each STATE_BLOCK_ITEMS keys.
void clear_states(uint groups) {
#if STATE_BLOCK_ROWS
  uint quads = ceil_div(max(item_count(), 1), STATE_BLOCK_ITEMS) * STATE_BLOCK_ROWS * (RADIX / 4);
  for (uint at = tile_index() * WORKGROUP + thread_index(); at < quads; at += groups * WORKGROUP) {
    Quads(args.tables).at[TABLE_STATES / 4 + at] = uvec4(0);
  }
#endif
}

void clear_other_bins(uint side) {
  for (uint turn = 0; turn < BINS_PER_THREAD; ++turn) {
    if (has_bin(turn)) histogram_bin(1 - side, my_bin(turn)) = 0;
  }
}

void clear_for_later(uint side, uint groups) {
  clear_states(groups);
  if (tile_index() != 0) return;
  clear_other_bins(side);
  for (uint at = TABLE_TICKETS + thread_index(); at < TABLE_HEADER_END; at += WORKGROUP) {
    table(at) = 0;
  }
  if (!is_first_thread()) return;
  histogram_word(HISTOGRAM_VARYING + 1 - side) = 0;
  histogram_word(HISTOGRAM_SIDE) = side;
}

void main() {
#if WRITES_GRIDS
  if (is_idle()) {
    if (tile_index() == 0) write_scatter_grids(0);
    return;
  }
#endif
  uint groups = clamp(tile_count(), 1, group_count());
  if (tile_index() >= groups) return;
  uint side = histogram_word(HISTOGRAM_NEXT_SIDE);
  Element first_element = Element(0);
  if (PASSES > 1 && item_count() != 0) first_element = LOAD_ITEM(args.source, 0);
  for (uint at = thread_index(); at < RADIX * COLUMNS; at += WORKGROUP) bins[at] = 0;
  if (is_first_thread()) varying_passes = 0;
  barrier();
  count_tiles(groups);
  barrier();
  add_to_global_histogram(side, to_key(first_element));
  clear_for_later(side, groups);
#if WRITES_GRIDS
  if (finishes_last(groups)) write_scatter_grids(passes_to_run(LOAD_RELAXED(histogram_word(HISTOGRAM_VARYING + side))));
#endif
}
