#include "tune/space.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "experiment/applicability.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
#include "planner/planner.hpp"
#include "primitives/catalogue.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

bool is_tuned(const std::string& name) {
  const Axis* axis = find_axis(name);
  return axis == nullptr || (axis->scope == Axis::Scope::implementation &&
                             axis->kind != Axis::Kind::path && name != "backend");
}

/// The axes whose name a parameter of one of the set's manifests has.
Names shadowed_axes_of(const ExperimentSet& set) {
  Names names;
  if (!set.overrides.contains("kernel")) return names;
  const Sweep& kernels = set.overrides.at("kernel");
  for (const std::string& kernel : kernels.values)
    std::ranges::copy(set.source_of(kernel, kernels).domain.shadowed_axes,
                      std::back_inserter(names));
  return names;
}

Case without_data(Case subject) {
  for (const char* axis : {"distribution", "seed", "input"}) subject.values.erase(axis);
  return subject;
}

Names texts_of(const std::vector<std::uint32_t>& numbers) {
  Names texts;
  for (const std::uint32_t number : numbers) texts.push_back(std::to_string(number));
  return texts;
}

/// For each parameter that varies or is bounded, its values. One that would take the combinations
/// past the limit keeps its default, so only the user's own lists can be too long.
std::map<std::string, Names> ranges_of(const Algorithm& algorithm, const Device& device,
                                       const Sweeps& bounds) {
  std::vector<Parameter> parameters = algorithm.parameters;
  parameters.push_back({.name = "subgroup", .candidates = device.subgroup.pinnable});
  std::map<std::string, Names> ranges;
  std::size_t combinations = 1;
  for (const Parameter& parameter : parameters) {
    const auto bound = bounds.find(parameter.name);
    if (bound == bounds.end() || bound->second.values == Names{"auto"}) continue;
    ranges[parameter.name] = bound->second.values;
    combinations *= bound->second.values.size();
    require_few_cases(combinations);
  }
  for (const Parameter& parameter : parameters) {
    const std::size_t widened = combinations * parameter.candidates.size();
    if (ranges.contains(parameter.name) || widened == 0 || widened > most_cases) continue;
    ranges[parameter.name] = texts_of(parameter.candidates);
    combinations = widened;
  }
  return ranges;
}

}  // namespace

Case TuningClass::common() const { return without_data(inputs.front()); }

std::vector<TuningClass> classes_of(ExperimentSet set) {
  const Names& primitives = set.experiments.at(0).primitives;
  require_used(set.overrides, primitives, set.overrides, set);
  if (set.overrides.contains("backend") && set.overrides.at("backend").values != Names{"vulkan"}) {
    throw InputError("--backend: only vulkan has parameters to tune");
  }
  for (const std::string& primitive : primitives) {
    if (is_chain(primitive)) {
      throw InputError("a chain takes each stage's parameters from the profile, so tune {} instead",
                       replaced(primitive, "+", ","));
    }
    if (set.overrides.contains("algorithm"))
      narrowed("algorithm", set.overrides.at("algorithm"), find_primitive(primitive), set.overrides,
               set);
  }
  const Names shadowed = shadowed_axes_of(set);
  std::erase_if(set.overrides, [&](const auto& sweep) {
    return is_tuned(sweep.first) || has(shadowed, sweep.first);
  });
  std::vector<TuningClass> classes;
  std::map<std::string, std::size_t> places;
  for (const Case& subject : expand(set)) {
    // Files count as one size unless the user names sizes.
    Case key = without_data(subject);
    if (!set.overrides.contains("n")) key.values["n"] = "0";
    key.values.erase("count");
    const auto [place, is_new] = places.emplace(case_id(key), classes.size());
    if (is_new) classes.emplace_back();
    classes[place->second].inputs.push_back(subject);
  }
  return classes;
}

Case with(Case subject, const Params& candidate) {
  for (const auto& [name, value] : candidate) subject.values[name] = value;
  return subject;
}

Params candidate_of(const Case& pinned, const Case& subject) {
  Params candidate;
  for (const auto& [name, value] : pinned.values) {
    if ((is_tuned(name) || has(pinned.source->domain.shadowed_axes, name)) &&
        !subject.is(name, value))
      candidate[name] = value;
  }
  for (const Parameter& parameter : algorithm_of(pinned, pinned.values).parameters) {
    if (parameter.kind == Parameter::Kind::fault_hook && pinned.is(parameter.name, "0"))
      candidate.erase(parameter.name);
  }
  return candidate;
}

std::vector<Params> candidates_for(const Case& subject, const Target& target,
                                   const Sweeps& bounds) {
  const Names allowed = bounds.contains("algorithm") ? bounds.at("algorithm").values : Names{"all"};
  std::vector<Params> candidates;
  std::set<Params> seen;
  for (const Algorithm& algorithm : subject.source->algorithms(*subject.primitive)) {
    const bool is_nameless = algorithm.name.empty();
    if (!is_nameless && !has(allowed, algorithm.name) && !has(allowed, "all") &&
        !has(allowed, "auto"))
      continue;
    std::vector<Params> product{is_nameless ? Params() : Params{{"algorithm", algorithm.name}}};
    for (const auto& [name, values] : ranges_of(algorithm, target.device, bounds)) {
      for (Params& partial : std::exchange(product, {})) {
        for (const std::string& value : values) {
          partial[name] = value;
          product.push_back(partial);
        }
      }
    }
    for (const Params& params : product) {
      const auto pinned = target.pinned(with(subject, params));
      if (pinned && seen.insert(pinned->values).second)
        candidates.push_back(candidate_of(*pinned, subject));
    }
  }
  return candidates;
}

double distance(const Params& one, const Params& other) {
  constexpr double other_algorithm = 2;
  constexpr double flipped_switch = 0.3;
  double total = 0;
  for (const auto& [name, value] : one) {
    if (!other.contains(name) || other.at(name) == value) continue;
    if (name == "algorithm") {
      total += other_algorithm;
    } else if (value == "0" || other.at(name) == "0") {
      total += flipped_switch;
    } else {
      total += std::abs(std::log2(std::stod(value) / std::stod(other.at(name))));
    }
  }
  return total;
}

}  // namespace gpuprim
