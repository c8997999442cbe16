// The two lists of candidates. The favourites reach a strict threshold, and are nearly always enough. The reserves reach
// only a lenient one. The lists grow apart from the middle of args.candidates, so together they are one array too.
//
// No dispatch clears their sizes. Runs take turns at two pairs of sizes, and each clears the pair that it does not use.
//
// Reads and writes: args.sizes, which starts as zeros
// Needs: MOST_CANDIDATES, the room in each list, and the macros of lib/element.glsl
#ifndef TOP_K_THRESHOLD_LISTS_GLSL
#define TOP_K_THRESHOLD_LISTS_GLSL

#include "lib/element.glsl"

const uint FAVOURITES = 0, RESERVES = 1;

#define list_size(turn, list) Words(args.sizes).at[2 * (turn) + (list)]
#define whose_turn Words(args.sizes).at[4]

// The favourites grow downwards, and ~position is -1 - position.
uint place_in(uint list, uint position) { return MOST_CANDIDATES + (list == RESERVES ? position : ~position); }

// The array that starts with the last of so many favourites.
Address candidates_from(uint favourites) {
  return advance(args.candidates, (MOST_CANDIDATES - favourites) * 2 * ELEMENT_BYTES);
}

#endif
