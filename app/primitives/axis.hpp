#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/expression.hpp"
#include "base/text.hpp"
#include "data/array.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

inline constexpr std::size_t most_cases = 100'000;

/// A flag, a key of the experiment file, a part of the id and a CSV column, all of one name.
struct Axis {
  enum class Scope : std::uint8_t {
    /// Every primitive has it, and it decides the input or the conditions.
    everywhere,
    /// The primitives that list it have it, and it decides the right answer.
    meaning,
    /// It decides only how the answer is computed.
    implementation,
  };
  enum class Kind : std::uint8_t { name, number, path };
  /// Whether a profile's choice can be limited to some of its values.
  enum class InProfiles : std::uint8_t {
    never,
    /// `tune` writes the condition where the value is not the default.
    unless_default,
    always,
  };

  /// How far setting it changes the work.
  enum class Reach : std::uint8_t {
    ordinary,
    /// It is unset unless asked for. `check` covers it apart from the other axes, and a manifest
    /// takes it only if it shows that it knows of it.
    variant,
    /// The same, and it needs algorithms of its own. A case has at most one such axis.
    layout,
  };

  std::string name;
  Scope scope = Scope::meaning;
  Kind kind = Kind::name;
  /// Empty if the axis is unset by default.
  std::string default_value;
  std::string help;
  /// The values, where they can be listed.
  Names choices;
  /// Turns one value as written into the canonical values that it stands for. Without it, the
  /// value must be one of `choices`.
  Names (*parse)(const std::string& text) = nullptr;
  /// A regular expression for the values that `parse` takes beyond `choices`.
  std::string pattern;
  InProfiles in_profiles = InProfiles::never;
  Reach reach = Reach::ordinary;
  /// Whether a manifest may have a parameter of its name, which then takes its place. Like a
  /// parameter, it has a CSV column only where a result has it.
  bool can_be_shadowed = false;
  /// Whether `auto` stands for the last dimension of the input file.
  bool takes_last_dimension = false;
  /// For a path: whether a value names a file of u32 numbers. If so, `adopt_table` is given them.
  /// It throws InputError if they do not fit the case, and sets `n` if the case has none yet.
  bool (*names_table)(const std::string& value) = nullptr;
  void (*adopt_table)(Case&, const Array& numbers) = nullptr;

  /// What `check` tries in place of `choices`. An empty value leaves the axis unset.
  Names edge_values;
  /// What it covers apart and in brief, since they mostly share the kernels of the others. A
  /// manifest gets them only if it lists them under `supports`.
  Names brief_values;
  /// What it also tries on a manifest: values at which shaders often reach a limit of their own.
  Names manifest_edge_values;
  /// The values that are edges for a case of `size` items in tiles of `tile`. They need no new
  /// pipelines, so `check` tries them on every series that has the axis.
  Names (*values_at_edges)(std::uint64_t tile, std::uint64_t size) = nullptr;
  /// Whether it limits the items, so that `check` cannot vary it for those of a file.
  bool limits_items = false;
  /// The value that best exposes a wrong subgroup size, if that is not the default.
  std::string hardest_value;
  /// The value to take with `sparse` data, if the case's own could hide that data.
  std::string sparse_value;

  /// The value that the unset axis stands for, as results and `supports` spell it.
  std::string (*unset_value)(const Case&) = nullptr;
  /// The same for an axis that results leave out while it is unset. The value is empty if the axis
  /// means nothing for the case.
  std::string (*implied_value)(const Case&) = nullptr;
  /// Another value whose built-in tuning suits the case too.
  std::string (*tuned_as)(const Case&) = nullptr;
  /// What a manifest's expressions may know of it. It is asked for every case, even one that
  /// lacks the axis.
  Variables (*variables)(const Case&) = nullptr;
  /// Those of its variables that a profile's `at_least` and `at_most` may name. A manifest that
  /// uses one knows of the axis.
  Names variable_names;
  /// The input that exists only where it is set. A manifest that binds it needs the axis.
  std::string port;
  /// The one value that a manifest supports if it does not say, given the buffers that it binds.
  std::string (*implied_by_bindings)(const std::function<bool(const std::string&)>& binds) =
      nullptr;

  /// The canonical values that one value as written stands for. Throws InputError.
  Names values_of(const std::string& text) const;
};

/// The items' type, for the primitives that take any.
const Axis& type_axis();

/// The common axes and those of every primitive, in the order of the help and of CSV columns.
const std::vector<Axis>& all_axes();
Names axis_names();
/// Null if `name` is not an axis, as a tuning parameter is not.
const Axis* find_axis(const std::string& name);

/// The name of the case's layout axis, or an empty one.
std::string layout_of(const Case& subject);
/// Those of all axes.
Variables variables_of(const Case& subject);

/// One number, or a range: `FIRST..LAST`, then `:xFACTOR` (by default 2) or `:+STEP`.
Names parse_numbers(const std::string& text, std::uint64_t least, std::uint64_t most);

/// `parse_numbers`, in the form that Axis::parse takes.
template <std::uint64_t least, std::uint64_t most>
Names numbers(const std::string& text) {
  return parse_numbers(text, least, most);
}

}  // namespace gpuprim
