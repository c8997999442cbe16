#pragma once

// The contract of a primitive: all that the other layers know of it.
//
// Its hooks take a Case. A primitive writes them on a typed struct of its own, which a Case
// converts to, so that its axes are parsed in one place.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "data/array.hpp"
#include "data/generate.hpp"
#include "primitives/algorithm.hpp"
#include "primitives/axis.hpp"
#include "primitives/baseline.hpp"
#include "primitives/expected.hpp"
#include "primitives/kernel_source.hpp"

namespace gpuprim {

/// The buffer of an input or an output.
struct Port {
  std::string name;
  ElementType type{};
  std::uint64_t capacity = 0;
  /// For an output: the input that it starts as a copy of, when the work is done in place.
  std::string in_place_of;
  /// False for a count or a threshold, which `bytes_per_s` leaves out.
  bool is_payload = true;
  /// For an extra input: whether `--save` writes it, because the outputs cannot be read without it.
  bool is_saved = false;

  std::uint64_t bytes() const { return in_whole_words(capacity * bytes_of(type)); }
  /// See Buffer::padding.
  std::uint32_t padding() const { return bytes() - capacity * bytes_of(type); }
};

/// By the name of the port. `input` holds the valid items.
using Arrays = std::map<std::string, Array>;

/// An input besides the two that every primitive takes, which are `input` and `count`.
struct ExtraInput {
  Port port;
  /// Makes its content, given the valid items that reach the primitive.
  std::function<Array(const Port&, const Array& items)> make;
  /// Whether a case's second input has random bits here instead. Those show a kernel that computes
  /// this input rather than reads it, or that drops some of its bits.
  bool is_scrambled = false;
  /// Whether it holds one number, which the result gives as the value of the axis of that name.
  bool is_reported = false;
  /// If set, a case's second input has this rearrangement of what `make` gives. It is for content
  /// that the second input's seed would not change.
  Array (*rearranged)(const Array&) = nullptr;
};

/// What a primitive's `output` holds, which decides what may follow it in a chain.
enum class Yield : std::uint8_t {
  /// The input's items, in any order.
  all_items,
  /// As many of them as `output_count` says.
  some_items,
  /// A result for each item.
  totals,
  /// As many results whatever the count.
  bins,
  /// One result for the whole input, or for each of its segments.
  one_item,
  /// A few of the items, with their indices.
  best_items,
  /// A u32 for each item, whatever the items' type.
  indices,
};

/// What `check` and `subgroups` must know of a primitive to find its faults.
struct Scrutiny {
  /// What `check` runs on most.
  std::string hardest_distribution = "extremes";
  /// More edge inputs: each is a distribution, with the axes that make it an edge.
  std::vector<Params> edge_settings;
  /// Those of the built-in kernels: see KernelSource::rare_paths.
  std::vector<Params> rare_paths;
  /// Whether 65,536 workgroups of it take a software device so long that only `--full` runs them.
  bool is_slow_on_software = false;
  /// Whether its kernels are mostly those of other primitives, so that only `--full` covers every
  /// pair of its settings.
  bool shares_kernels = false;
  /// Whether `subgroups` runs it when no primitive is named.
  bool is_surveyed = false;
};

struct Primitive {
  std::string name;
  /// Empty unless it is a chain.
  std::vector<const Primitive*> stages;
  /// What its outputs hold, in sentences for the contract of an exported header.
  std::string summary;

  /// Its axes beyond the common ones.
  std::vector<const Axis*> axes;
  /// Where they differ from the axis's own. For an axis that it lacks: the only value.
  Params defaults;
  /// For an axis that it lacks: the values that it takes after all, if they are asked for by name.
  std::map<std::string, Names> other_values;
  /// For an axis that it lacks: another axis with which it has it after all.
  Params unlocked_by;
  /// Where it takes only some of an axis's values.
  std::map<std::string, Names> choices;
  /// Optional: refuses axes that do not fit together, and spells the rest in one way.
  std::function<void(Case&)> settle;

  /// Optional: says what generated items need, such as a limit on keys or the identity.
  std::function<void(const Case&, Recipe&)> adapt_recipe;
  /// Optional: changes the generated items in place, where a Recipe cannot say what they need.
  std::function<void(const Case&, const Array& items)> adapt_items;
  /// Optional: throws InputError for a file whose items have no meaning here.
  std::function<void(const Case&, const Array& items)> check_input;
  /// What `check_input` demands, in words that can follow "needs".
  std::string input_rule;
  /// Optional.
  std::function<std::vector<ExtraInput>(const Case&)> extra_inputs;

  /// `output` comes first.
  std::function<std::vector<Port>(const Case&)> outputs;
  Yield yield = Yield::all_items;
  /// Computed on the host, with none of the kernels' code.
  std::function<Reference(const Case&, const Arrays& inputs, const Leeway&)> reference;
  /// Optional: throws Unsupported if the reference cannot allow the leeway that a manifest claims.
  std::function<void(const Case&, const Leeway&)> check_leeway;
  /// Whether the reference follows FloatRules::numpy if it is asked to.
  bool has_numpy_rules = false;
  /// Whether the answer is the input itself.
  bool is_identity = false;
  /// Optional: whether the answer is a rounded sum, which depends on the order of the additions.
  std::function<bool(const Case&)> rounds;

  std::vector<Algorithm> algorithms;
  /// Optional. Throws Unsupported where CUB would give another answer for these inputs.
  std::function<std::vector<Baseline>(const Case&, const Arrays& inputs)> baselines;

  /// Tuning parameters that it no longer has. Stored profiles and experiments may still name them.
  Names retired_parameters;
  Scrutiny scrutiny;

  /// Its stages, or itself alone.
  std::vector<const Primitive*> parts() const {
    return stages.empty() ? std::vector{this} : stages;
  }
  /// Empty if the axis is unset by default.
  std::string default_value(const std::string& axis) const;
  bool has_axis(const std::string& axis) const;
  /// The same, or whether one of the case's axes unlocks it.
  bool has_axis(const std::string& axis, const Case& subject) const;
  /// Whether the value is among its `other_values`.
  bool also_takes(const std::string& axis, const std::string& value) const;
  Names algorithm_names() const;
  /// Of those that take the case's layout.
  Names algorithm_names(const Case& subject) const;
  const Algorithm& algorithm(const std::string& algorithm_name) const;
};

/// An `output` with room for one item for each of the input's.
Port output_per_item(const Case& subject);

}  // namespace gpuprim
