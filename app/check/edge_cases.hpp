#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/device.hpp"
#include "planner/profile.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// A device with what `auto` means on it, for planning without running.
struct Target {
  Device device;
  std::vector<Choice> choices;

  /// The case with every `auto` resolved, or nothing if the device cannot run it.
  std::optional<Case> pinned(Case subject) const;
};

struct CheckScope {
  /// The axes and parameters that the user set, which are left as they are.
  std::set<std::string> fixed;
  bool full = false;
};

/// Cases that differ only in size and data, and so share their pipelines. The edge sizes come
/// first, from the smallest up, and then the edge inputs.
using Series = std::vector<Case>;

/// The series that `check` runs for one point on the user's axes. Finding them can take a minute,
/// so it throws Interrupted after an interrupt.
std::vector<Series> series_to_check(const Case& base, const Target& target,
                                    const CheckScope& scope);

/// For a pinned case: the sizes at which its tiles, subgroups and levels begin and end.
std::vector<std::uint64_t> edge_sizes(const Case& pinned, const Device& device, bool full);

/// The axes that are not at their defaults, and of which the case's manifest says nothing.
Names axes_left_open(const Case& subject);

/// The same case on `size` generated items, with any spare capacity kept.
Case resized(Case subject, std::uint64_t size);

}  // namespace gpuprim
