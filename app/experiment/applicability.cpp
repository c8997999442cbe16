#include "experiment/applicability.hpp"

#include <set>

#include "base/errors.hpp"
#include "experiment/axes.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

Sweep kernels_among(const Sweeps& given) {
  return given.contains("kernel") ? given.at("kernel") : Sweep{{"builtin"}};
}

std::vector<Parameter> parameters_of(const Primitive& primitive, const Sweeps& given,
                                     const ExperimentSet& set) {
  std::vector<Parameter> all;
  const Sweep kernels = kernels_among(given);
  for (const std::string& kernel : kernels.values) {
    for (const Algorithm& algorithm : set.source_of(kernel, kernels).algorithms(primitive)) {
      all.insert(all.end(), algorithm.parameters.begin(), algorithm.parameters.end());
    }
  }
  return all;
}

/// Keeps `builtin`, and the manifests for one of the primitives.
Names kernels_for(const Names& primitives, const Sweep& kernels, const ExperimentSet& set) {
  Names kept = kernels.values;
  std::erase_if(kept, [&](const std::string& kernel) {
    const std::string& own = set.source_of(kernel, kernels).domain.primitive;
    return !own.empty() && !has(primitives, own);
  });
  return kept;
}

bool is_unlocked(const std::string& name, const Primitive& primitive, const Sweeps& given) {
  return primitive.unlocked_by.contains(name) && given.contains(primitive.unlocked_by.at(name));
}

/// Nothing if the primitive takes any value that the axis does.
std::optional<Names> choices_of(const std::string& name, const Primitive& primitive,
                                const Sweeps& given) {
  if (primitive.other_values.contains(name) && !is_unlocked(name, primitive, given)) {
    Names values = primitive.other_values.at(name);
    values.push_back(primitive.defaults.at(name));
    return values;
  }
  if (primitive.choices.contains(name)) return primitive.choices.at(name);
  if (name != "algorithm") return std::nullopt;
  Names names = primitive.algorithm_names();
  names.insert(names.end(), {"auto", "all"});
  return names;
}

void require_known_parameter(const std::string& name, const Sweep& sweep, const Names& primitives,
                             const Sweeps& given, const ExperimentSet& set) {
  std::set<std::string> known;
  bool is_retired = false;
  for (const std::string& each : primitives) {
    const auto primitive = primitive_or_chain(each);
    is_retired = is_retired || has(primitive->retired_parameters, name);
    for (const Parameter& parameter : parameters_of(*primitive, given, set)) {
      if (find_axis(parameter.name) == nullptr) known.insert(parameter.name);
      if (parameter.name != name) continue;
      for (const std::string& value : sweep.values) {
        if (std::stoull(value) < parameter.least || std::stoull(value) > parameter.most) {
          throw InputError("{} is outside {} to {}", value, parameter.least, parameter.most);
        }
      }
    }
  }
  // A stored experiment still runs, as if it did not have the parameter.
  if (!is_retired || sweep.origin.empty()) choose_name("tuning parameter", name, names_from(known));
}

void require_known_values(const std::string& name, const Sweep& sweep, const Names& primitives,
                          const Sweeps& given, const ExperimentSet& set) {
  if (name == "kernel" && kernels_for(primitives, sweep, set).size() < sweep.values.size()) {
    throw InputError("a manifest's primitive is not {}", join(primitives, " or "));
  }
  std::set<std::string> known;
  std::string condition;
  for (const std::string& each : primitives) {
    const auto resolved = primitive_or_chain(each);
    const Primitive& primitive = *resolved;
    if (applies(name, primitive, given, set)) {
      const auto choices = choices_of(name, primitive, given);
      if (!choices) return;
      known.insert(choices->begin(), choices->end());
    } else if (primitive.defaults.contains(name)) {
      known.insert(primitive.defaults.at(name));
      if (const auto choices = choices_of(name, primitive, given))
        known.insert(choices->begin(), choices->end());
      if (primitive.unlocked_by.contains(name))
        condition = fmt::format(" (with no {})", primitive.unlocked_by.at(name));
    }
  }
  if (known.empty())
    throw InputError("not an axis of {}", has(kernels_among(given).values, "builtin")
                                              ? join(primitives, " or ")
                                              : join(kernels_among(given).values, " or "));
  for (const std::string& value : sweep.values) {
    choose_name(fmt::format("{} {}{}", join(primitives, " or "), name, condition), value,
                names_from(known));
  }
}

}  // namespace

bool applies(const std::string& name, const Primitive& primitive, const Sweeps& given,
             const ExperimentSet& set) {
  if (name == "algorithm") return has(kernels_among(given).values, "builtin");
  const auto is_also_taken = [&](const std::string& value) {
    return primitive.also_takes(name, value);
  };
  if (is_unlocked(name, primitive, given) ||
      (given.contains(name) && std::ranges::any_of(given.at(name).values, is_also_taken)))
    return true;
  if (const Axis* axis = find_axis(name);
      axis != nullptr && name != "workgroup" && name != "items") {
    if (axis->scope != Axis::Scope::meaning || primitive.has_axis(name)) return true;
    if (!axis->can_be_shadowed) return false;
  }
  const std::vector<Parameter> parameters = parameters_of(primitive, given, set);
  return std::ranges::find(parameters, name, &Parameter::name) != parameters.end();
}

Sweep narrowed(const std::string& name, Sweep sweep, const Primitive& primitive,
               const Sweeps& given, const ExperimentSet& set) {
  if (name == "kernel") sweep.values = kernels_for({primitive.name}, sweep, set);
  const auto choices = choices_of(name, primitive, given);
  if (!choices) return sweep;
  Names kept;
  for (const std::string& value : sweep.values) {
    const Names meant = value == "all" ? primitive.algorithm_names() : Names{value};
    if (has(*choices, value)) kept.insert(kept.end(), meant.begin(), meant.end());
  }
  if (kept.empty()) {
    throw InputError("{}: {} has no {} {}; choose from {}", sweep.place, primitive.name, name,
                     in_quotes(join(sweep.values)), join(*choices));
  }
  sweep.values = kept;
  return sweep;
}

void require_used(const Sweeps& sweeps, const Names& primitives, const Sweeps& given,
                  const ExperimentSet& set) {
  for (const auto& entry : sweeps) {
    const auto require =
        find_axis(entry.first) == nullptr ? require_known_parameter : require_known_values;
    at_place(entry.second.place,
             [&] { require(entry.first, entry.second, primitives, given, set); });
  }
}

}  // namespace gpuprim
