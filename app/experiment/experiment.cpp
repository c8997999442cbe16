#include "experiment/experiment.hpp"

#include "base/errors.hpp"
#include "data/document.hpp"
#include "experiment/axes.hpp"
#include "os/files.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t most_parameters = 64;

template <class Parse>
Sweep read_sweep(const Node& node, const Parse& parse) {
  const auto place_of = [&](const Node& at) { return fmt::format("{}: {}", at.place(), node.key); };
  Sweep sweep{.place = place_of(node), .origin = *node.file};
  at_place(node.place(), [&] { require_few_cases(node.children.size()); });
  for (const Node* item : node.items()) {
    const std::string& text = item->text();
    const Names values = at_place(place_of(*item), [&] { return parse(text); });
    sweep.values.insert(sweep.values.end(), values.begin(), values.end());
    at_place(node.place(), [&] { require_few_cases(sweep.values.size()); });
  }
  if (sweep.values.empty()) node.fail(fmt::format("the list of {} is empty", in_quotes(node.key)));
  return sweep;
}

Sweeps read_sweeps(const Node& object) {
  static const Names keys = [] {
    Names names = axis_names();
    names.insert(names.end(), {"primitive", "params"});
    return names;
  }();
  object.allow_keys(keys);
  Sweeps sweeps;
  for (const Node& node : object.members()) {
    const Axis* axis = find_axis(normal_name(node.key));
    if (axis == nullptr) continue;
    sweeps[axis->name] = read_sweep(node, [&](const std::string& text) {
      // A file has lists of its own, so a comma here belongs to the path.
      return axis->kind == Axis::Kind::path ? axis->parse(text) : parse_axis_list(*axis, text);
    });
  }
  if (const Node* params = object.find("params")) {
    if (params->members().size() > most_parameters)
      params->fail(fmt::format("there are over {} parameters", most_parameters));
    for (const Node& node : params->members()) {
      const std::string name = parameter_name(node.key);
      if (const Axis* axis = find_axis(name); axis != nullptr && !axis->can_be_shadowed)
        node.fail(in_quotes(name) + " is an axis; move it out of params");
      sweeps[name] = read_sweep(node, parse_parameter_list);
    }
  }
  return sweeps;
}

/// An experiment has at least this many cases.
std::size_t longest_list(const Sweeps& sweeps) {
  std::size_t longest = 1;
  for (const auto& sweep : sweeps) longest = std::max(longest, sweep.second.values.size());
  return longest;
}

}  // namespace

const KernelSource& ExperimentSet::source_of(const std::string& kernel, const Sweep& among) const {
  return *sources->at(kernel == "builtin" ? "" : beside(among.origin, kernel));
}

ExperimentSet read_experiment_file(const std::string& path) {
  const Node root = read_document(path);
  root.allow_keys({"name", "defaults", "experiments", "$schema"});
  ExperimentSet set;
  if (const Node* name = root.find("name")) set.name = name->text();
  const Node* defaults = root.find("defaults");
  if (defaults != nullptr) set.defaults = read_sweeps(*defaults);
  const Node* default_primitive = defaults == nullptr ? nullptr : defaults->find("primitive");

  const Node& experiments = root.at("experiments");
  if (experiments.items().empty()) experiments.fail("the list of experiments is empty");
  at_place(experiments.place(), [&] { require_few_cases(experiments.children.size()); });
  std::size_t least_cases = 0;
  for (const Node* node : experiments.items()) {
    Sweeps sweeps = read_sweeps(*node);
    // Counted on the way, since a short file of ranges could fill the memory.
    least_cases += longest_list(sweeps);
    at_place(node->place(), [&] { require_few_cases(least_cases); });
    const bool inherits = default_primitive != nullptr && node->find("primitive") == nullptr;
    const Node& primitives = inherits ? *default_primitive : node->at("primitive");
    set.experiments.push_back({read_sweep(primitives, parse_primitives).values, std::move(sweeps)});
  }
  return set;
}

Names parse_primitives(const std::string& list) {
  Names names;
  for (const std::string& name : split(list, ',')) names.push_back(primitive_or_chain(name)->name);
  return names;
}

}  // namespace gpuprim
