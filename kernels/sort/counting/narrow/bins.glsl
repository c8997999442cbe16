// The counts of a sort of narrow keys: one for each key that the type has, in the wanted order, and one
// for each group of GROUP_BINS of those.
//
// As in sort/common/global_histogram.glsl, the buffer has two sides. A sort counts into one and zeroes
// the other for the next sort, which saves a dispatch.
//
// Reads and writes: args.counts
// Needs: HEADER_WORDS, ITEM_BITS, and the macros of lib/tile.glsl and sort/common/comparison.glsl
#ifndef SORT_COUNTING_NARROW_BINS_GLSL
#define SORT_COUNTING_NARROW_BINS_GLSL

#include "lib/counting.glsl"
#include "lib/tile.glsl"
#include "lib/workgroup.glsl"
#include "sort/common/comparison.glsl"

const uint GROUP_BINS = 256, BINS = 1u << ITEM_BITS, GROUPS = BINS / GROUP_BINS;

// A side starts with room for GROUP_BINS groups, and the bins follow.
const uint FIRST_BIN = GROUP_BINS, SIDE_WORDS = FIRST_BIN + BINS;
#define side_word(side, index) Words(args.counts).at[HEADER_WORDS + (side) * SIDE_WORDS + (index)]
#define this_side Words(args.counts).at[0]
#define next_side Words(args.counts).at[1]

uint bin_of(Element item) { return to_key(item) >> PAD_BITS; }
Element item_of(uint bin) { return from_ordered(bin << PAD_BITS ^ ORDER_FLIP); }

#endif
