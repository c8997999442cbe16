// What the passes of an argsort leave out. It is a sort of pairs whose values are the keys' indices,
// so its first pass loads no values, and its last pass stores no keys.
//
// With PACKS_INDICES an index fits below a key's top digit. The pass before the last then stores
// those two in one word, and the last pass moves that word alone.
//
// It touches no memory.
// Needs: INDEX_VALUES, PACKS_INDICES, PASSES, DIGIT_BITS
#ifndef SORT_COMMON_INDICES_GLSL
#define SORT_COMMON_INDICES_GLSL

#include "sort/common/pass.glsl"

// The bits of a packed word that hold the index.
const uint INDEX_MASK = (1u << (PASSES - 1) * DIGIT_BITS % 32) - 1;

bool makes_indices(Pass pass) { return INDEX_VALUES == 1 && is_first_pass(pass); }

// Packing needs the last pass to be on the top digit, with no local sort after it.
bool ends_packed(Pass pass) { return PACKS_INDICES == 1 && pass.mask >> (PASSES - 1) == 1; }
bool writes_packed(Pass pass) { return ends_packed(pass) && passes_left(pass) == 2; }
bool reads_packed(Pass pass) {
  return ends_packed(pass) && passes_left(pass) == 1 && !is_first_pass(pass);
}

bool writes_keys(Pass pass) {
  return INDEX_VALUES == 0 || passes_left(pass) > 1 + uint(ends_packed(pass));
}

#endif
