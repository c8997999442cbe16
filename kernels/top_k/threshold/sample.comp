#version 460
// Estimates, from a sample, a threshold that about RANK * STRIDE items reach. One item of each STRIDE is sampled,
// and each thread keeps the best of its samples. The threshold is the RANK-th best of those.
//
// A large sample takes several workgroups. Each leaves its best KEPT entries, from which a second dispatch chooses.
//
// Reads:  args.source, or with READS_ENTRIES a workgroup's worth of args.entries_in
// Writes: args.entries_out: with KEPT 0 the threshold, and else so many entries for each workgroup
// Needs:  STRIDE, RANK, KEPT, READS_ENTRIES, MOST_CANDIDATES, MISSAMPLE, and the macros of what it includes, with
//         ITEMS 1
#include "lib/hash.glsl"
#include "top_k/best_entries.glsl"
#include "top_k/entries.glsl"

#if READS_ENTRIES
Entry my_entry() { return Entry(Quads(args.entries_in).at[thread_index()]); }
#else
// A hash picks the place in each stretch, so that periodic keys are sampled as fairly as others.
uint sampled_index(uint number) { return number * STRIDE + high_product(hash_of(number), STRIDE); }

// Neighbouring samples go to different workgroups and threads, so that sorted keys hide none of the best.
Entry my_entry() {
  const uint BATCH = 8;
  uint samples = item_count() / STRIDE, threads = group_count() * WORKGROUP;
  Entry best = LAST_ENTRY;
  for (uint first = thread_index() * group_count() + tile_index(); first < samples; first += BATCH * threads) {
    [[unroll]] for (uint i = 0; i < BATCH; ++i) {
      uint index = sampled_index(first + i * threads < samples ? first + i * threads : first);
      best = better_of(best, entry_of(LOAD_ITEM(args.source, index), index));
    }
  }
  return best;
}
#endif

void store_entry(uint place, Entry entry) {
  Quads(args.entries_out).at[place] = uvec4(entry.xy, entry[ELEMENT_WORDS], 0);
}

Entry threshold() {
  // MISSAMPLE tests the way out, by a threshold that too few items reach, or too many.
  if (MISSAMPLE != 0) return MISSAMPLE == 1 ? entry_at(0) : LAST_ENTRY;
  return item_count() <= MOST_CANDIDATES ? LAST_ENTRY : entry_at(RANK - 1);
}

void main() {
  set_entry(thread_index(), my_entry());
  prepare_bins();
  barrier();
  // The threads with no sample would stretch the range of the keys.
  uint sampling = clamp(item_count() / STRIDE / group_count(), max(RANK, KEPT), WORKGROUP);
  uint count = READS_ENTRIES == 1 ? WORKGROUP : sampling;
  sort_best(count, KEPT == 0 ? RANK : KEPT);
  if (KEPT == 0 && is_first_thread()) store_entry(0, threshold());
  if (thread_index() < KEPT) store_entry(tile_index() * KEPT + thread_index(), entry_at(thread_index()));
}
