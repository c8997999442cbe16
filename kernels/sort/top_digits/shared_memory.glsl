// The local sort's shared memory, with a name for what tile_memory holds in each phase.
//
//   phase              low half of a word    high half
//   find segments      segment_start         0
//   count bins         segment_start         bin_count
//   scan bins          a bin's first rank    bin_count
//   rank within bins   the stage: the tie-broken keys, grouped by bin
//   store              the stage: the sorted keys, and then their values
//
// Needs: the macros of sort/common/staging.glsl
#ifndef SORT_TOP_DIGITS_SHARED_MEMORY_GLSL
#define SORT_TOP_DIGITS_SHARED_MEMORY_GLSL

#include "sort/common/staging.glsl"

void clear_segment_and_bin(uint index) { tile_memory[index] = 0; }

// This also zeroes the high half, so it must come before any bin is counted.
#define set_segment_start(segment, index) tile_memory[segment] = index

// The load is atomic because other threads may be counting bins in the high half meanwhile.
uint segment_start(uint segment) {
  return atomicLoad(tile_memory[segment], gl_ScopeWorkgroup, 0, 0) & 0xFFFF;
}

#define bin_word(bin) tile_memory[bin]
const uint ONE_KEY = 1u << 16, BIN_COUNT_BITS = 0xFFFF0000u;
uint bin_count(uint word) { return word >> 16; }

// Another workgroup has already scheduled the full sort, so this one's work would be overwritten.
shared bool is_given_up;
shared uint has_crowded_bin;

#endif
