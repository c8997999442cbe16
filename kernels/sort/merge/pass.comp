#version 460
// One merge pass over the segments that are cut. The workgroups stride over the pass's jobs, so a
// pass that no segment needs ends at once.
//
// Reads:  args.pass, args.jobs, args.grids, and the outputs or their alternates
// Writes: the others of those
// Needs:  the macros of entries.glsl and pieces.glsl
#include "lib/search.glsl"
#include "sort/merge/entries.glsl"
#include "sort/merge/pieces.glsl"

// These are of the job at hand.
Buffers source;
uint later_passes;

// The merge's items before some place are those of the left run before an index, and those of the
// right run before `diagonal` minus that index. This searches for that index. Ties go to the left.
bool lies_before(uint diagonal, uint index) {
  return !is_below(to_key(LOAD_ITEM(source.keys, diagonal - 1 - index)), to_key(LOAD_ITEM(source.keys, index)));
}

// The parts of the two runs that a job merges. The tile holds the left one and then the right one.
struct Parts {
  uint left, right;  // where each starts in the source
  uint left_count;
} parts;

uint index_in_source(uint place) {
  return place < parts.left_count ? parts.left + place : parts.right + place - parts.left_count;
}

uint padded_place(uint place) { return place; }
uint source_index(Entry entry) { return index_in_source(place_of(entry)); }
SortValue value_of(Entry entry, uint place) { return SortValues(source.values).at[source_index(entry)]; }
uint later_passes_at(uint place) { return later_passes; }

// For the results from places.x up to places.y.
Parts find_parts(Job job, uvec2 places) {
  uint run = 1u << args.pass;
  uint first_piece = job.piece & ~(2 * run - 1);
  uint first = piece_start(job, first_piece);
  uint middle = piece_start(job, first_piece + run);
  uint end = piece_start(job, first_piece + 2 * run);
  uvec2 diagonals = places + middle;
  uvec2 lefts = workgroup_search(diagonals, max(diagonals, first + end) - end, min(places, middle));
  return Parts(lefts.x, diagonals.x - lefts.x, lefts.y - lefts.x);
}

void stage_parts(uint count) {
  Element items[ITEMS];
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    items[item] = LOAD_ITEM(source.keys, index_in_source(min(striped_place(item), count - 1)));
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    set_entry(striped_place(item), entry_of(items[item], striped_place(item)));
  }
}

void run_job(Job job) {
  later_passes = merge_passes(job) - 1 - args.pass;
  source = buffers_before(later_passes + 1);
  uvec2 places = uvec2(piece_start(job, job.piece), job_end(job, args.pass));
  uint count = places.y - places.x;
  parts = find_parts(job, places);
  stage_parts(count);
  barrier();
  bool has_entries = my_first_place() < count;
  if (has_entries) merge_into_mine(0, parts.left_count, count);
  barrier();
  if (has_entries) store_mine();
  barrier();
  store_sorted(source.keys, places.x, count);
}

void main() {
  uint jobs = job_count(args.pass);
  for (uint index = tile_index(); index < jobs; index += group_count()) {
    run_job(job_at(args.pass, index));
  }
}
