#pragma once

// The host's side of kernels/histogram/count.comp, with which a counting sort can start too.

#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {

struct BinCount {
  std::uint32_t buckets = 0;
  Slice bins;
  /// The most workgroups.
  std::uint32_t groups = 0;
  /// If not, each key is added to `bins` itself.
  bool shares_bins = true;
  /// Those of the items' type and of any range.
  Constants constants;
  NamedArguments arguments;
};

/// Adds the steps that count the stage's input into the bins.
void add_bin_count(PlanBuilder& builder, const Shape& shape, BinCount count);

}  // namespace gpuprim
