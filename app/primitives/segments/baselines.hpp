#pragma once

// The CUB baselines of cases with rows or segments. They throw Unsupported for what is not built.

#include <vector>

#include "primitives/primitive.hpp"
#include "primitives/scan/scan.hpp"
#include "primitives/sort/sort.hpp"

namespace gpuprim {

std::vector<Baseline> segmented_scan_baselines(const Scan& scan, const Segments& segments,
                                               std::uint64_t items);
std::vector<Baseline> segmented_reduce_baselines(const Arithmetic& arithmetic,
                                                 const Segments& segments, std::uint64_t items);
/// An argsort's values are in `segment indices`.
std::vector<Baseline> segmented_sort_baselines(const Sort& sort, std::uint64_t items);

}  // namespace gpuprim
