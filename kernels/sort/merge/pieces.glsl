// How a long segment is cut into pieces, each of which fits in a tile.
//
// Cuts fall at the multiples of WINDOW. A cut that would leave at most SLACK items of its segment
// moves to that segment's end, so short segments are never cut. A tile holds WINDOW + SLACK items.
//
// A Job is one piece of a cut segment. In pass p it merges two runs of 2^p pieces each, and writes
// the part of the result that takes the piece's place.
//
// Reads: args.kept
// Reads and writes: args.jobs, args.most_jobs for each pass; args.grids, which has each pass's grid
//        and then its number of jobs
// Needs: WINDOW, SLACK; MERGE_GROUPS, the most workgroups of a pass
#ifndef SORT_MERGE_PIECES_GLSL
#define SORT_MERGE_PIECES_GLSL

#include "lib/dispatch.glsl"

struct Job {
  uint start, end;  // of its segment
  uint piece;
};

uint first_cut(Job job) { return (job.start / WINDOW + 1) * WINDOW; }

uint piece_count(Job job) {
  uint uncut_end = first_cut(job) + SLACK;
  return 1 + ceil_div(max(job.end, uncut_end) - uncut_end, WINDOW);
}

uint piece_start(Job job, uint piece) {
  if (piece == 0) return job.start;
  return piece < piece_count(job) ? first_cut(job) + (piece - 1) * WINDOW : job.end;
}

uint merge_passes(Job job) { return findMSB(2 * piece_count(job) - 1); }

// Where a job's part of the result ends. A top-k needs only the first args.kept items of each merged run.
uint job_end(Job job, uint pass) {
  uint first = piece_start(job, job.piece & ~((2u << pass) - 1));
  return first + min(piece_start(job, job.piece + 1) - first, args.kept);
}

#if HAS_CUTS
void add_job(Job job, uint pass) {
  if (job_end(job, pass) <= piece_start(job, job.piece)) return;
  uint index = atomicAdd(Words(args.grids).at[4 * pass + 3], 1);
  if (index < MERGE_GROUPS) add_to_grid(advance(args.grids, 16 * pass), 1);
  Quads(args.jobs).at[pass * args.most_jobs + index] = uvec4(job.start, job.end, job.piece, 0);
}

uint job_count(uint pass) { return Words(args.grids).at[4 * pass + 3]; }

Job job_at(uint pass, uint index) {
  uvec4 words = Quads(args.jobs).at[pass * args.most_jobs + index];
  return Job(words.x, words.y, words.z);
}
#endif

#endif
