#pragma once

// The settings that `check` varies.

#include <set>
#include <string>
#include <vector>

#include "plan/device.hpp"
#include "primitives/axis.hpp"

namespace gpuprim {

/// Values to set together. An empty one leaves its axis unset.
using Level = Params;
using Factor = std::vector<Level>;

/// Each set is covered on its own. They leave the variant axes as `base` has them.
std::vector<std::vector<Factor>> factor_sets(const Case& base, const Device& device, bool full);

/// A set for each algorithm that takes small cases only, unless `base` names its algorithm.
std::vector<std::vector<Factor>> small_algorithm_factors(const Case& base, const Device& device,
                                                         bool full);

/// The variant axes that `base` could have too, and that its manifest, if any, knows of.
std::vector<const Axis*> open_variants(const Case& base);
/// The factors for `base` with one of those.
std::vector<Factor> variant_factors(Case base, const Axis& variant, const Device& device,
                                    bool full);

inline constexpr std::uint64_t largest_whole_rows = 1 << 20;
/// A manifest's factors on a few whole rows, whose length is `axis`. None if they are too long.
std::vector<Factor> whole_row_factors(const Case& base, const Axis& axis, bool is_fixed);

}  // namespace gpuprim
