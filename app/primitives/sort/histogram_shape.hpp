#pragma once

#include "primitives/sort/steps.hpp"

namespace gpuprim {

/// How kernels/sort/common/histogram.comp is dispatched. This follows from the sort, and is not
/// tuned.
struct HistogramShape {
  Shape shape;
  std::uint32_t groups = 1;
  std::uint32_t bin_copies = 1;
};

HistogramShape histogram_shape(const SortSteps& sort);

}  // namespace gpuprim
