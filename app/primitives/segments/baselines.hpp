#pragma once

// The CUB baselines of cases with rows or segments. They throw Unsupported for what is not built.

#include <vector>

#include "primitives/primitive.hpp"
#include "primitives/scan/scan.hpp"
#include "primitives/segments/layout.hpp"

namespace gpuprim {

/// Gives the baseline `segment offsets`. Before all else, it fills that, and `segment keys` and
/// `segment indices` if the baseline has them. A plain case is one segment.
void prepare_segments(Baseline& baseline, const Segments& segments);

std::vector<Baseline> segmented_scan_baselines(const Scan& scan, const Segments& segments,
                                               std::uint64_t items);
std::vector<Baseline> segmented_reduce_baselines(const Arithmetic& arithmetic,
                                                 const Segments& segments, std::uint64_t items);

}  // namespace gpuprim
