#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/text.hpp"
#include "plan/case.hpp"

namespace gpuprim {

inline constexpr std::size_t most_cases = 100'000;
/// Throws InputError past that.
void require_few_cases(std::size_t cases);

/// A flag, a key of the experiment file, a part of the id and a CSV column, all of one name.
struct Axis {
  enum class Scope : std::uint8_t {
    /// Every primitive has it, and it decides the input or the conditions.
    everywhere,
    /// The primitives that name it have it, and it decides the right answer.
    meaning,
    /// It decides only how the answer is computed.
    implementation,
  };
  enum class Kind : std::uint8_t { name, number, path };

  std::string name;
  Scope scope;
  Kind kind;
  /// Empty: unset.
  std::string default_value;
  std::string help;
  /// Where the values can be listed.
  Names choices;
  /// Otherwise: from one value as written to the canonical values that it stands for.
  Names (*parse)(const std::string& text) = nullptr;
};

const std::vector<Axis>& all_axes();
Names axis_names();
/// Null if `name` is not an axis, as a tuning parameter is not.
const Axis* find_axis(const std::string& name);

/// The canonical values that a comma-separated list stands for.
Names parse_axis_list(const Axis& axis, const std::string& list);
Names parse_parameter_list(const std::string& list);

/// Empty if the axis is unset by default.
std::string default_value(const std::string& primitive, const std::string& axis);

/// Such as `scan/n=1024/subgroup=8/type=f32`.
std::string case_id(const Case& subject);

/// Cases with one key share their input, their reference and their cache state.
std::string group_key(const std::string& primitive, const Params& values);

}  // namespace gpuprim
