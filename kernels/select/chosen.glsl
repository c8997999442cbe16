// This thread's items of a tile, and which of them are chosen for the output.
//
// It touches no memory.
// Needs: the macros of lib/tile.glsl
#ifndef SELECT_CHOSEN_GLSL
#define SELECT_CHOSEN_GLSL

// The chosen items of a row are then neighbours in the output, so their stores are coalesced.
#define STRIPED 1
#include "lib/tile.glsl"

Element items[ITEMS];
// One bit for each of those items says whether it is chosen.
const uint CHOSEN_WORDS = (ITEMS + 31) / 32;
uint chosen[CHOSEN_WORDS];

void choose_if(bool condition, uint item) { chosen[item / 32] |= uint(condition) << item % 32; }
bool is_chosen(uint item) { return (chosen[item / 32] & 1u << item % 32) != 0; }

#endif
