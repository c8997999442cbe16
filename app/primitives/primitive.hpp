#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "data/array.hpp"
#include "data/text.hpp"
#include "plan/builder.hpp"
#include "plan/case.hpp"
#include "plan/shape.hpp"

namespace gpuprim {

/// An input or an output.
struct Port {
  std::string name;
  ElementType type{};
  std::uint64_t capacity = 0;

  std::uint64_t bytes() const { return capacity * bytes_of(type); }
};

/// What the valid part of an output must hold: item i lies from low[i] to high[i].
struct Expected {
  Array low;
  Array high;

  static Expected exactly(const Array& items) { return {items, items}; }
  bool is_exact() const { return low.bytes().data() == high.bytes().data(); }
};

/// By output name.
using Reference = std::map<std::string, Expected>;

struct TuningParameter {
  std::string name;
  std::uint32_t least = 0;
  std::uint32_t most = 0;
  /// What `tune` tries. With none it leaves the parameter alone.
  std::vector<std::uint32_t> candidates;
};

using Tuning = std::map<std::string, std::uint32_t>;

struct Algorithm {
  std::string name;
  /// `workgroup` and `items` among them.
  std::vector<TuningParameter> parameters;
  /// Adds the steps for a case, or throws Unsupported.
  std::function<void(PlanBuilder&, const Case&, const Shape&, const Tuning&)> plan;
  /// Settings that force its rare paths, for `check`. An empty value leaves an axis unset.
  std::vector<Params> stresses;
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
  one_item,
};

struct Primitive {
  std::string name;
  /// The axes that it has beyond those that all have.
  Names axes;
  /// Where they differ from the axis's own. For an axis that it lacks: the only value.
  Params defaults;
  /// Where it takes only some of an axis's values.
  std::map<std::string, Names> choices;
  std::vector<Algorithm> algorithms;

  /// `output` comes first.
  std::function<std::vector<Port>(const Case&)> outputs;
  /// From the valid items. `sum_depth` is the Plan's.
  std::function<Reference(const Case&, const Array& input, std::uint64_t sum_depth)> reference;
  /// Optional: refuses axes that do not fit together, and spells the rest in one way.
  std::function<void(Case&)> settle;
  /// Optional: throws InputError for a file whose items have no meaning here.
  std::function<void(const Case&, const Array& input)> check_input;
  Yield yield = Yield::all_items;
  /// What `check` runs on most.
  std::string hardest_distribution = "extremes";

  Names algorithm_names() const;
  const Algorithm& algorithm(const std::string& algorithm_name) const;
};

/// `workgroup` and `items`, with `tune`'s candidates for the latter, followed by `others`.
std::vector<TuningParameter> tile_parameters(std::vector<std::uint32_t> items,
                                             const std::vector<TuningParameter>& others = {});

/// A tuning parameter's value where it applies and else 0, as the result will record it.
std::uint32_t setting(PlanBuilder& builder, const Tuning& tuning, const std::string& name,
                      bool applies);

/// The outputs of a primitive that gives one item for each that it takes.
std::vector<Port> one_output_per_item(const Case& subject);

}  // namespace gpuprim
