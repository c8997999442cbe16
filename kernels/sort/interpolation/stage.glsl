// The shared memory of the interpolation sort and the sample sort, and what all their tiles do there: count, scan the
// counts, and put items in the order of their ranks.
//
// Needs: STAGE_WORDS
#ifndef SORT_INTERPOLATION_STAGE_GLSL
#define SORT_INTERPOLATION_STAGE_GLSL

#include "lib/counting.glsl"
#include "lib/workgroup.glsl"
#include "sort/common/tiles.glsl"

shared uint stage[STAGE_WORDS];

// A kernel whose tiles are seldom full clears this in the subgroups that hold only padding.
bool has_items = true;
#define EACH_ITEM if (has_items) UNROLL for (uint item = 0; item < ITEMS; ++item)

// Counts and ranks are below 2^16, so two share a word.
uint halves(uint low, uint high) { return low + (high << 16); }
uint low_half(uint word) { return word & 0xFFFF; }
uint high_half(uint word) { return word >> 16; }

// A 1 that no compiler can take for a constant.
uint opaque_one() { return min((thread_index() | args.capacity) + 1, 1); }

// The counters are the first `each` * WORKGROUP words of the stage.
void clear_counters(uint each) {
  UNROLL for (uint turn = 0; turn < each; ++turn) stage[turn * WORKGROUP + thread_index()] = 0;
}

// Counts an item, and returns halves(its counter, its turn of arrival there). With a constant operand,
// NVIDIA's compiler would test for equal addresses first, and each atomic would wait for the one before.
uint arrive_at(uint counter) { return halves(counter, atomicAdd(stage[counter], opaque_one())); }

// Replaces each count with halves(the sum of those before it, the count). Returns the largest count that
// this thread met. A barrier must come before and after it.
uint scan_counters(uint each) {
  uint first = thread_index() * each, sum = 0, largest = 0;
  UNROLL for (uint i = 0; i < each; ++i) {
    sum += stage[first + i];
    largest = max(largest, stage[first + i]);
  }
  sum = sum_before(sum);
  UNROLL for (uint i = 0; i < each; ++i) {
    uint count = stage[first + i];
    stage[first + i] = halves(sum, count);
    sum += count;
  }
  return largest;
}

void stage_at_ranks(uint words[ITEMS], uint ranks[ITEMS]) {
  barrier();
  EACH_ITEM stage[ranks[item]] = words[item];
  barrier();
}

// Afterwards each thread has the items whose ranks are its striped indices.
void reorder(inout uint words[ITEMS], uint ranks[ITEMS]) {
  stage_at_ranks(words, ranks);
  EACH_ITEM words[item] = stage[striped_index(item)];
}

void reorder(inout uvec2 pairs[ITEMS], uint ranks[ITEMS]) {
  [[unroll]] for (uint word = 0; word < 2; ++word) {
    uint words[ITEMS];
    EACH_ITEM words[item] = pairs[item][word];
    reorder(words, ranks);
    EACH_ITEM pairs[item][word] = words[item];
  }
}

#endif
