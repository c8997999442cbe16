#pragma once

#include <cstdint>
#include <map>
#include <optional>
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
  std::optional<std::uint64_t> max_n;
  /// The file name of the manifest that it is for, in place of an algorithm.
  std::string kernel;
  std::string algorithm;
  /// For each tuning parameter, the values to try until the shape fits the device. They are tried
  /// as nested loops would, with the last parameter in the innermost loop.
  std::vector<std::pair<std::string, std::vector<std::uint32_t>>> use;
  bool is_built_in = false;

  bool applies_to(const Case& subject) const;
};

/// The axes that `when` may name.
Names choice_conditions();

/// What a Choice calls the case's manifest; empty for the built-in kernels.
std::string kernel_name(const Case& subject);

struct ProfiledDevice {
  std::string name;
  std::uint32_t vendor_id = 0;
  std::uint32_t device_id = 0;

  bool is(const Device& device) const {
    return vendor_id == device.vendor_id && device_id == device.device_id;
  }
};

struct Profile {
  /// With none, it is for every device.
  std::optional<ProfiledDevice> device;
  std::vector<Choice> choices;
};

inline constexpr std::uint64_t profile_format = 1;

Profile read_profile(const std::string& path);

/// The choices in order of precedence: those of the user's profile if there is a path, those built
/// in for this device, and the generic ones. Refuses a user's profile for another device.
std::vector<Choice> choices_for(const Device& device, const std::string& user_profile = {});

}  // namespace gpuprim
