// Maps a tile's items to the runs in memory that hold them, one run after another.
//
// For each MARKS items, a word of the stage marks those that start a run, and counts the runs before them.
// For each run, another word says what to add to an item's index to get its index in memory.
//
// Needs: RUNS_AT, where in the stage those words lie, and the macros of stage.glsl
#ifndef SORT_SAMPLE_SORT_RUNS_GLSL
#define SORT_SAMPLE_SORT_RUNS_GLSL

#include "sort/interpolation/stage.glsl"

const uint MARKS = min(SUBGROUP, 16), MARK_WORDS = TILE / MARKS;
const uint MARK_WORDS_EACH = (MARK_WORDS + WORKGROUP - 1) / WORKGROUP;
#define run_marks(word) stage[RUNS_AT + (word)]
#define run_offset(run) stage[RUNS_AT + MARK_WORDS + (run)]
#define EACH_MARK_WORD                                                                    \
  UNROLL for (uint i = 0, word = thread_index() * MARK_WORDS_EACH; i < MARK_WORDS_EACH; ++i, ++word) \
    if (word < MARK_WORDS)

// Lists each thread's run, which may be empty, after those of the threads before it. This has barriers, and
// ends with one.
void list_runs(uint start, uint size) {
  EACH_MARK_WORD run_marks(word) = 0;
  uint before = sum_before(halves(size, min(size, 1))), at = low_half(before);
  if (size != 0) {
    run_offset(high_half(before)) = start - at;
    atomicOr(run_marks(at / MARKS), 1u << at % MARKS);
  }
  barrier();
  uint marks[MARK_WORDS_EACH], runs = 0;
  EACH_MARK_WORD {
    marks[i] = run_marks(word);
    runs += bitCount(marks[i]);
  }
  runs = sum_before(runs);
  EACH_MARK_WORD {
    run_marks(word) = halves(marks[i], runs);
    runs += bitCount(marks[i]);
  }
  barrier();
}

// What to add to the striped index of one of this thread's items. Past the last run, it is that run's.
uint offset_of_run(uint item) {
  uint marks = run_marks(striped_index(0) / MARKS + item * (SUBGROUP / MARKS));
  return run_offset(high_half(marks) + bitCount(marks & (2u << lane_index() % MARKS) - 1) - 1);
}

#endif
