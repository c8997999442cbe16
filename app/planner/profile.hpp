#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "plan/device.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// What `auto` means for some cases of some primitives.
struct Choice {
  Names primitives;
  /// It applies where each of these axes has one of the values.
  std::map<std::string, Names> when;
  std::uint64_t min_n = 0;
  std::optional<std::uint64_t> max_n;
  /// And where each of these variables of the axes, such as a row's length, is within its limit.
  std::map<std::string, std::uint64_t> at_least;
  std::map<std::string, std::uint64_t> at_most;
  /// If set, it is only for cases with a count that the GPU alone knows, or only for those without.
  std::optional<bool> has_count;
  /// The file name of the manifest that it is for, in place of an algorithm.
  std::string kernel;
  /// That manifest's canonical path. Without it, any manifest of that name will do.
  std::string kernel_path;
  std::string algorithm;
  /// For each tuning parameter, the values to try until the shape fits the device. They are tried
  /// as nested loops would, with the last parameter in the innermost loop.
  std::vector<std::pair<std::string, std::vector<std::uint32_t>>> use;
  /// If not 0, the device runs this many tiles at once, and `items` is lowered as far as
  /// `least_items` so that the tiles fill whole waves. An algorithm with `groups` gets that many
  /// workgroups instead.
  std::uint64_t tiles_at_once = 0;
  std::uint32_t least_items = 1;
  bool is_built_in = false;

  bool applies_to(const Case& subject) const;
};

/// The axes that `when` may name.
Names choice_conditions();

/// The canonical path of the case's manifest; empty for the built-in kernels.
std::string kernel_path(const Case& subject);

inline constexpr std::uint64_t profile_format = 1;

/// Throws InputError for a file that is no profile, whatever the device. So it does if a choice
/// for the manifest of one of the cases has a parameter that it lacks, or a folder that is gone.
void check_profile(const std::string& path, const std::vector<const Case*>& cases);

/// The choices in order of precedence: those of the user's profile if there is a path, those built
/// in for this architecture, those for its type of device, and the generic ones. Refuses a user's
/// profile for another device.
std::vector<Choice> choices_for(const Device& device, const std::string& user_profile = {});

}  // namespace gpuprim
