// Where a part's samples are taken.
//
// It touches no memory.
// Needs: SAMPLES, MISSAMPLE
#ifndef SORT_SAMPLE_SORT_SAMPLES_GLSL
#define SORT_SAMPLE_SORT_SAMPLES_GLSL

#include "lib/dispatch.glsl"
#include "lib/hash.glsl"

// Each sample comes from its own stretch of the part, so the indices ascend. A hash picks the place in
// that stretch, so that periodic keys are sampled as fairly as others.
uint index_of_sample(uint number, uint size) {
  uint index = high_product(number * (~0u / SAMPLES) + hash_of(number) / SAMPLES, size);
  // MISSAMPLE tests the way out, by a sample that sees only the first three keys.
  return MISSAMPLE == 1 ? min(index, 2) : index;
}

#endif
