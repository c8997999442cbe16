// Where a part's samples are taken.
//
// It touches no memory.
// Needs: SAMPLES, MISSAMPLE
#ifndef SORT_SAMPLE_SORT_SAMPLES_GLSL
#define SORT_SAMPLE_SORT_SAMPLES_GLSL

#include "lib/dispatch.glsl"

// Each sample comes from its own stretch of the part, so the indices ascend. A hash picks the place in
// that stretch, so that periodic keys are sampled as fairly as others.
uint index_of_sample(uint number, uint size) {
  uint hash = (number + 1) * 0x9E3779B9u;
  hash = (hash ^ hash >> 15) * 0x85EBCA6Bu;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
  uint index = high_product(number * (~0u / SAMPLES) + hash / SAMPLES, size);
  // MISSAMPLE tests the way out, by a sample that sees only the first three keys.
  return MISSAMPLE == 1 ? min(index, 2) : index;
}

#endif
