// A scatter's shared memory, with a name for what it holds in each phase.
//
//   phase          tile_memory            digit_memory
//   count          subgroup_counter       digit_run
//   rank           subgroup_next_rank     digit_run
//   find offsets   subgroup_counter (1)   digit_run, replaced by digit_offset
//   store          the stage (2)          digit_offset
//
// (1) Only if the look-back has to recount a tile.
// (2) Keys alone or values alone are staged as they are ranked, so the stage lies after the
//     counters. Pairs keep their ranks in registers anyway, so their stage overlays the counters
//     and holds first the keys and then the values, or whole pairs in several rounds. With
//     LATE_STAGE or STAGE_ITEMS, the stage of keys alone or values alone overlays them too.
//
// Needs: DIGIT_MEMORY_WORDS, FILLS_KEYS, and the macros of sort/common/staging.glsl. GATHER is 0 if it is not defined.
#ifndef SORT_COMMON_SCATTER_SHARED_MEMORY_GLSL
#define SORT_COMMON_SCATTER_SHARED_MEMORY_GLSL

#include "sort/common/staging.glsl"

// How many of a subgroup's keys have a digit.
#define subgroup_counter(subgroup, digit) tile_memory[(subgroup) * RADIX + (digit)]
#define my_counter(digit) subgroup_counter(subgroup_index(), digit)

// The local rank that a subgroup's next key with a digit gets.
#define subgroup_next_rank(subgroup, digit) subgroup_counter(subgroup, digit)
#define my_next_rank(digit) subgroup_next_rank(subgroup_index(), digit)

shared uint digit_memory[DIGIT_MEMORY_WORDS];

// A run is the tile's keys with one digit. Its length and its first local rank share a word, which
// is why a tile must hold under 65,536 keys.
#define digit_run(digit) digit_memory[digit]
uint pack_run(uint count, uint first_rank) { return count << 16 | first_rank; }
uint count_of_run(uint run) { return run >> 16; }
uint first_rank_of_run(uint run) { return run & 0xFFFF; }

// What to add to the local rank of a key with this digit to get its global offset.
#define digit_offset(digit) digit_memory[digit]

// The digit that every key of the tile has, if there is one. Such a tile keeps its order, so ranking can be skipped.
// The counting sort does so, and so do whole pairs without GATHER.
shared uint only_digit;
const uint NO_DIGIT = ~0u;
#if FILLS_KEYS || STAGE_ITEMS && SORT_VALUE_WORDS && !GATHER
const bool FINDS_ONLY_DIGIT = true;
#else
const bool FINDS_ONLY_DIGIT = false;
#endif
bool is_one_run() { return FINDS_ONLY_DIGIT && only_digit != NO_DIGIT; }

// With ATOMIC_RANKS: some thread found the staged keys out of order.
shared uint ranks_were_unstable;

#endif
