#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "check/series.hpp"

namespace gpuprim {

struct Trials {
  std::vector<Series> series;
  /// What a user might think that they cover and they do not, each with the reason.
  Names left_out;
};

/// What `check` runs for one point on the user's axes. Finding it can take a minute, so it throws
/// Interrupted after an interrupt.
Trials trials_for(const Case& base, const Target& target, const CheckScope& scope);

/// The axes that are not at their defaults, and of which the case's source says nothing.
Names axes_left_open(const Case& subject);

/// The same case on `size` generated items, with any spare capacity kept.
Case resized(Case subject, std::uint64_t size);

}  // namespace gpuprim
