// Defines scatter_tile(Tile), which moves one tile's keys, and any values, to their global offsets
// for one pass. The tile is sorted in shared memory first, so that the stores are coalesced. A
// larger tile has longer runs of one digit, and on a GPU their length decides the speed.
//
// Reads:  the pass's source buffers
// Writes: its target buffers
// Needs:  SORT_VALUE_WORDS, STAGE_ITEMS, and what steps.glsl needs
#ifndef SORT_COMMON_SCATTER_SCATTER_GLSL
#define SORT_COMMON_SCATTER_SCATTER_GLSL

#if SORT_VALUE_WORDS && STAGE_ITEMS
#include "sort/common/scatter/whole_pairs.glsl"
#elif SORT_VALUE_WORDS
#include "sort/common/scatter/pairs.glsl"
#elif STAGE_ITEMS
#include "sort/common/scatter/keys_in_rounds.glsl"
#else
#include "sort/common/scatter/keys_only.glsl"
#endif

#endif
