// The stage: a tile's keys or values in shared memory, in sorted order. Writing the target from the
// stage, not from registers, lets neighbouring lanes write neighbouring items.
//
// Writes: the target that its caller names
// Needs:  SORT_VALUE_WORDS, TILE_MEMORY_WORDS, STAGE_AT, STAGE_ITEMS
#ifndef SORT_COMMON_STAGING_GLSL
#define SORT_COMMON_STAGING_GLSL

#include "sort/common/keys.glsl"
#include "sort/common/sort_value.glsl"

// GLSL has no unions, so the phases of a kernel share this array through named views: the stage
// below, and those of scatter/shared_memory.glsl or top_digits/shared_memory.glsl.
shared uint tile_memory[TILE_MEMORY_WORDS];

// The stage holds the whole tile, or with STAGE_ITEMS only the ranks of one round.
const uint STAGE_LENGTH = STAGE_ITEMS == 0 ? TILE : STAGE_ITEMS;

// 64-bit items are staged as a plane of low words and a plane of high words.
#define staged_low_word(rank) tile_memory[STAGE_AT + (rank)]
#define staged_high_word(rank) tile_memory[STAGE_AT + STAGE_LENGTH + (rank)]

// The first thread sets this to 0, which the compiler cannot know. An expression that uses it is
// therefore computed where it is written. The compiler would otherwise compute it early and keep it
// in a register for each item, which halves the occupancy.
shared uint opaque_zero;

// Says what the stage holds. Callers pass a constant, so only one of the two cases is compiled.
const bool KEYS = true, VALUES = false;

void stage(uint rank, uint word) { staged_low_word(rank) = word; }
void stage(uint rank, uvec2 words) {
  staged_low_word(rank) = words.x;
  staged_high_word(rank) = words.y;
}

uvec2 staged(bool what, uint rank) {
  uvec2 words = uvec2(staged_low_word(rank), 0);
#if ELEMENT_WORDS == 2 || SORT_VALUE_WORDS == 2
  if ((what == KEYS ? ELEMENT_WORDS : SORT_VALUE_WORDS) == 2) words.y = staged_high_word(rank);
#endif
  return words;
}

// Writes item `offset + further` of the target. `further` should be a constant, which then folds
// into the store instruction.
void write_item(bool what, Address target, uint offset, uint further, uvec2 words) {
  if (what == KEYS) {
    STORE_ITEM(advance(target, offset * ITEM_BYTES), further, from_key(Key(words)));
  } else {
    SortValues(advance(target, offset * 4 * SORT_VALUE_WORDS)).at[further] = SortValue(words);
  }
}

#endif
