#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace gpuprim {

/// One level for each factor.
using Combination = std::vector<std::size_t>;

/// A few allowed combinations, in which each level meets every level of every other factor that
/// it can meet. `levels` gives each factor's number of levels; each seed gives other combinations.
std::vector<Combination> cover_pairs(const std::vector<std::size_t>& levels,
                                     const std::function<bool(const Combination&)>& is_allowed,
                                     std::uint64_t seed);

/// Fewer still: each level occurs at least once, if it can.
std::vector<Combination> cover_levels(const std::vector<std::size_t>& levels,
                                      const std::function<bool(const Combination&)>& is_allowed,
                                      std::uint64_t seed);

}  // namespace gpuprim
