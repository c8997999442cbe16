#pragma once

// The statistics of a top-k by threshold.

#include <cstdint>

namespace gpuprim {

/// One item of each `stride` is sampled, and the samples are dealt to teams. A threshold is one of
/// the teams' best samples, named by its rank among them.
struct ThresholdSample {
  std::uint64_t stride = 0;
  /// On all but one input in forty, at least k items reach this threshold.
  std::uint32_t strict_rank = 0;
  /// On all but one input in ten million, at least k items reach this one.
  std::uint32_t lenient_rank = 0;
  /// On one input in ten, more items than this reach the strict threshold.
  std::uint64_t likely_favourites = 0;
  /// The room in each list. With keys in random or sorted order, more items than this reach the
  /// lenient threshold on under one input in ten million. Keys with a few long peaks exceed it more
  /// often, but then the strict threshold is enough.
  std::uint64_t most_candidates = 0;
};

/// The sample that gives the least work, where drawing an item costs as much as ranking
/// `sample_cost` of them. `k` is from 1 to `items`.
ThresholdSample choose_threshold_sample(std::uint64_t items, std::uint32_t k, std::uint32_t teams,
                                        double sample_cost);

}  // namespace gpuprim
