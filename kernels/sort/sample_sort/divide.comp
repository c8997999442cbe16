#version 460
// Divides the range of each part's keys into bins. It fits a map to the part's sample. If that does not
// suit the sample, it ranks the sample, and makes every so many of its keys a splitter.
//
// Ranking takes many workgroups. With FITS and RANKS, each of them fits the same map first, which saves a
// dispatch.
//
// Reads:  args.samples; without FITS, args.maps
// Writes: with FITS, args.maps; with RANKS, args.splitters and args.splitter_indices, each a search tree
// Needs:  FITS, RANKS, and the macros of what it includes
#include "sort/rank/ranks.glsl"
#include "sort/sample_sort/control.glsl"
#include "sort/sample_sort/fit.glsl"
#include "sort/sample_sort/part.glsl"
#include "sort/sample_sort/samples.glsl"

const uint GROUPS_PER_PART = RANKS == 1 ? (SAMPLES + OWNED - 1) / OWNED : 1, SAMPLES_PER_BIN = SAMPLES / BINS;

void main() {
  if (is_declined()) return;
  uint part = tile_index() / GROUPS_PER_PART, first_owned = tile_index() % GROUPS_PER_PART * OWNED;
  Address samples = advance(args.samples, part * SAMPLES * ELEMENT_BYTES);
#if FITS
  if (fit_map(samples, part, first_owned == 0)) return;
#else
  if (map_of(part).suits != 0) return;
#endif
#if RANKS
  Element element;
  uint rank;
  if (!rank_my_key(samples, SAMPLES, first_owned, OWNED, element, rank)) return;
  if ((rank + 1) % SAMPLES_PER_BIN != 0 || rank + 1 == SAMPLES) return;
  uint node = (part << LEVELS) + node_of(rank / SAMPLES_PER_BIN, LEVELS);
  Elements(args.splitters).at[node] = to_key(element);
  Words(args.splitter_indices).at[node] = index_of_sample(first_owned + thread_index(), part_at(part).size);
#endif
}
