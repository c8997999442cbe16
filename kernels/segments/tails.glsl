// A tile's tail is the total of its items from its last head on, or of all if it has no head. Its
// carry is the total of the carried segment's items before it, which is a run of earlier tails.
//
// Reads and writes: args.carries, with one uvec4 for each tile. tails.comp puts the tail there, and
//                   in the last word whether the tile has a head. carries.comp makes it the carry.
// Needs: the macros of lib/operator.glsl
#ifndef SEGMENTS_TAILS_GLSL
#define SEGMENTS_TAILS_GLSL

#include "lib/operator.glsl"
#include "lib/workgroup.glsl"

struct Tail {
  Value total;
  bool has_head;
};

void store_tail(uint tile, Tail tail) {
  uvec4 words = uvec4(tail.has_head);
  [[unroll]] for (uint word = 0; word < VALUE_WORDS; ++word) words[word] = WORD_OF(tail.total, word);
  Quads(args.carries).at[tile] = words;
}

Tail load_tail(uint tile) {
  uvec4 words = Quads(args.carries).at[tile];
  return Tail(Value(words), words.w != 0);
}

#endif
