// Draws the sample, which has one item of each stretch of STRIDE items. The samples are dealt to TEAMS teams, of
// TEAM neighbouring threads each, in rounds of one for each team.
//
// Reads: args.source
// Needs: TEAM and TEAMS, which divide SUBGROUP and WORKGROUP; STRIDE; and the macros of
//        top_k/entries.glsl and lib/subgroup.glsl
#ifndef TOP_K_THRESHOLD_SAMPLES_GLSL
#define TOP_K_THRESHOLD_SAMPLES_GLSL

#include "lib/hash.glsl"
#include "top_k/entries.glsl"

// The best of one thread's samples, or of one of `parts` equal parts of them. Hashes pick the place in each stretch and
// the team that starts each round, so that periodic keys are sampled as fairly as others.
Entry best_sample(uint thread, uint part, uint parts) {
  const uint BATCH = 4;
  uint team = thread / TEAM, samples = item_count() / STRIDE, step = parts * TEAM;
  // A team with no sample keeps this, which sorts after every item and differs from any other team's.
  Entry best = LAST_ENTRY;
  best.x -= team;
  for (uint first = part * TEAM + thread % TEAM; first * TEAMS < samples; first += BATCH * step) {
    [[unroll]] for (uint i = 0; i < BATCH; ++i) {
      uint round_number = first + i * step, number = round_number * TEAMS + (team + hash_of(~round_number) / 256) % TEAMS;
      bool exists = number < samples;
      uint index = mix(0u, number * STRIDE + high_product(hash_of(number), STRIDE), exists);
      Entry better = better_of(best, entry_of(LOAD_ITEM(args.source, index), index));
      best = exists ? better : best;
    }
  }
  return best;
}

// Gives the best entry of each block of so many lanes to all of them.
Entry best_of_lanes(Entry entry, uint lanes) {
  UNROLL for (uint distance = 1; distance < lanes; distance *= 2) {
    entry = better_of(entry, entry_of_lane(entry, lane_index() ^ distance));
  }
  return entry;
}

#endif
