#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plan/builder.hpp"
#include "plan/shape.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// A number that `--param` sets.
struct Parameter {
  enum class Kind : std::uint8_t {
    tuning,
    /// Unless it is 0, it is the most workgroups to dispatch.
    grid_bound,
    /// When not 0, it plants a delay or a fault that the kernel must recover from, so that `check`
    /// reaches the recovery. `tune` never tries it or writes it to a profile.
    fault_hook,
  };

  std::string name;
  std::uint32_t least = 0;
  std::uint32_t most = 0;
  /// What `tune` tries. With none it leaves the parameter alone.
  std::vector<std::uint32_t> candidates;
  Kind kind = Kind::tuning;
  /// A profile's value suits the profile's values of these, so it becomes 0 if the user turns one
  /// of them on.
  Names lapses_with;

  /// Its value where no profile has a choice for the algorithm.
  std::uint32_t fallback() const { return candidates.empty() ? least : candidates.front(); }
};

inline Parameter grid_bound(const std::string& name, std::uint32_t least,
                            std::vector<std::uint32_t> candidates) {
  return {name, least, 1 << 20, std::move(candidates), Parameter::Kind::grid_bound};
}

inline Parameter fault_hook(const std::string& name, std::uint32_t most) {
  return {.name = name, .most = most, .kind = Parameter::Kind::fault_hook};
}

/// The value of each of an algorithm's parameters, as profiles and results name them.
using Tuning = std::map<std::string, std::uint32_t>;

struct Algorithm {
  std::string name;
  /// `workgroup` and `items` are among them.
  std::vector<Parameter> parameters;
  /// Adds the steps for a case, or throws Unsupported. Returns the values that it ran with.
  std::function<Tuning(PlanBuilder&, const Case&, Shape, const Tuning&)> plan;
  /// Settings that force its rare paths, for `check`. An empty value leaves an axis unset.
  std::vector<Params> stresses;
  /// The layout axes that it takes. An empty name stands for a case with none.
  Names layouts{""};
  /// Unless this is 0, it is for small cases, of up to so many items. `check` covers it apart from
  /// the other algorithms.
  std::uint64_t most_items = 0;
  /// If this gives any for the values that it ran with, its plan ended with
  /// PlanBuilder::begin_stand_in. Each of the settings names another algorithm. The first that fits
  /// is planned there, and otherwise tuned as by `auto`.
  std::vector<Params> (*stand_ins)(const Tuning&) = nullptr;
  /// If set, it is only for the cases that pass this test, which `purpose` puts in words.
  bool (*is_for)(const Case&) = nullptr;
  std::string purpose;

  bool serves(const Case& subject) const;
  bool has_parameter(const std::string& parameter) const;
};

/// An algorithm's settings are a struct, whose `bind` calls this with each member and its
/// parameter.
using Binder = std::function<void(std::uint32_t& member, const Parameter&)>;

/// The settings of an algorithm that has none but its tile.
struct TileOnly {
  void bind(const Binder& /*unused*/) {}
};

/// `workgroup` and `items`, with `tune`'s candidates for the latter.
std::vector<Parameter> tile_parameters(std::vector<std::uint32_t> items);

/// Gives it the parameter `small_limit`. Unless that is 0, the planner also adds an algorithm of
/// this kind that is tuned for so many items, and the GPU takes that one if the count is no larger.
/// No step may use a grid that an idle step would have written.
Algorithm with_small_limit(Algorithm algorithm);

/// Completes `algorithm` with its parameters and its plan. `plan` takes the builder, the case, the
/// shape and the settings. It may lower the shape's items, and sets to 0 what does not apply.
template <class Settings, class AddSteps>
Algorithm with_settings(Algorithm algorithm, AddSteps plan) {
  Settings().bind([&](std::uint32_t& /*member*/, const Parameter& parameter) {
    algorithm.parameters.push_back(parameter);
  });
  algorithm.plan = [plan](PlanBuilder& builder, const Case& subject, Shape shape,
                          const Tuning& asked) {
    Settings settings;
    settings.bind(
        [&](std::uint32_t& member, const Parameter& each) { member = asked.at(each.name); });
    plan(builder, subject, shape, settings);
    Tuning used{{"workgroup", shape.workgroup}, {"items", shape.items}};
    settings.bind([&](std::uint32_t& member, const Parameter& each) { used[each.name] = member; });
    return used;
  };
  return algorithm;
}

}  // namespace gpuprim
