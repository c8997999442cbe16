#version 460
// Estimates, from a sample, a threshold that about RANK * STRIDE items reach. One item of each STRIDE is sampled,
// and each thread keeps the best of its samples. The threshold is the RANK-th best of those.
//
// A multiprocessor loads scattered items slowly, so a large sample takes several workgroups. Each leaves the bests of
// KEPT teams of its threads, and the last to finish chooses among all those.
//
// Reads:  args.source
// Writes: args.threshold; with several workgroups, args.entries and what lib/last_group.glsl writes
// Needs:  STRIDE, RANK, MOST_CANDIDATES, MISSAMPLE; GROUPS, which divides WORKGROUP; and the macros of what it
//         includes, with ITEMS 1
#include "lib/hash.glsl"
#include "lib/last_group.glsl"
#include "top_k/best_entries.glsl"
#include "top_k/entries.glsl"

// A hash picks the place in each stretch, so that periodic keys are sampled as fairly as others.
uint sampled_index(uint number) { return number * STRIDE + high_product(hash_of(number), STRIDE); }

// Neighbouring samples go to different workgroups and threads, so that sorted keys hide none of the best.
Entry my_entry() {
  const uint BATCH = 8;
  uint samples = item_count() / STRIDE, threads = GROUPS * WORKGROUP;
  Entry best = LAST_ENTRY;
  for (uint first = thread_index() * GROUPS + tile_index(); first < samples; first += BATCH * threads) {
    [[unroll]] for (uint i = 0; i < BATCH; ++i) {
      uint index = sampled_index(first + i * threads < samples ? first + i * threads : first);
      best = better_of(best, entry_of(LOAD_ITEM(args.source, index), index));
    }
  }
  return best;
}

#define entry_word(place, word) Words(args.entries).at[(word) * WORKGROUP + (place)]

// Replaces the tile's entries with those of all workgroups, if this is the last. Returns whether it is.
bool gather_entries() {
  const uint KEPT = WORKGROUP / GROUPS;
  barrier();
  if (thread_index() < KEPT) {
    Entry best = LAST_ENTRY;
    for (uint member = 0; member < GROUPS; ++member) best = better_of(best, entry_at(member * KEPT + thread_index()));
    [[unroll]] for (uint word = 0; word <= ELEMENT_WORDS; ++word) {
      STORE_RELAXED(entry_word(tile_index() * KEPT + thread_index(), word), best[word]);
    }
  }
  buffer_barrier();
  if (!finishes_last(GROUPS)) return false;
  // In the order of the threads' first samples, as in a single workgroup.
  uint place = thread_index() % GROUPS * KEPT + thread_index() / GROUPS;
  Entry entry;
  [[unroll]] for (uint word = 0; word <= ELEMENT_WORDS; ++word) entry[word] = LOAD_RELAXED(entry_word(place, word));
  set_entry(thread_index(), entry);
  return true;
}

Entry threshold() {
  // MISSAMPLE tests the way out, by a threshold that too few items reach, or too many.
  if (MISSAMPLE != 0) return MISSAMPLE == 1 ? entry_at(0) : LAST_ENTRY;
  return item_count() <= MOST_CANDIDATES ? LAST_ENTRY : entry_at(RANK - 1);
}

void main() {
  set_entry(thread_index(), my_entry());
  if (GROUPS > 1 && !gather_entries()) return;
  prepare_bins();
  barrier();
  // The threads with no sample would stretch the range of the keys.
  sort_best(clamp(item_count() / STRIDE, RANK, WORKGROUP), RANK);
  if (!is_first_thread()) return;
  Entry entry = threshold();
  Quads(args.threshold).at[0] = uvec4(entry.xy, entry[ELEMENT_WORDS], 0);
}
