#include "primitives/chain.hpp"

#include "base/errors.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t most_stages = 16;

void require_fit(const std::vector<const Primitive*>& stages) {
  const Primitive* computes = nullptr;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const Primitive& stage = *stages[index];
    if (stage.yield == Yield::one_item && index + 1 < stages.size()) {
      throw InputError("{} gives a single item, so it can only end a chain", stage.name);
    }
    if (stage.yield == Yield::indices && index + 1 < stages.size()) {
      throw InputError("{} gives indices and not items, so it can only end a chain", stage.name);
    }
    if (stage.yield == Yield::best_items && index + 1 < stages.size()) {
      throw InputError("{} leaves places unfilled, so it can only end a chain", stage.name);
    }
    if (stage.check_input && computes != nullptr) {
      throw InputError("{} needs {}, which the results of {} need not be", stage.name,
                       stage.input_rule, computes->name);
    }
    if (stage.yield != Yield::all_items && stage.yield != Yield::some_items) computes = &stage;
  }
}

void settle_stages(Case& subject) {
  const std::string layout = layout_of(subject);
  std::vector<Stage> stages = stages_of(subject);
  // An axis stays set if any stage keeps it. A later stage may have another type than the input.
  for (const Axis* axis : subject.primitive->axes) {
    if (axis != &type_axis()) subject.values.erase(axis->name);
  }
  for (Stage& stage : stages) {
    if (layout_of(stage.subject) != layout) {
      throw InputError("{}: every stage must take {}, and {} does not", subject.primitive->name,
                       layout, stage.primitive->name);
    }
    if (stage.rounds() && !stage.is_last) {
      throw InputError(
          "{}: a float sum may only end a chain, since its rounding leaves the next stage no one "
          "right answer",
          subject.primitive->name);
    }
    if (stage.primitive->settle) stage.primitive->settle(stage.subject);
    for (const Axis* axis : stage.primitive->axes) {
      if (axis != &type_axis() && stage.subject.has(axis->name))
        subject.values[axis->name] = stage.subject.values.at(axis->name);
    }
  }
}

std::vector<Port> last_outputs(const Case& subject) {
  const Stage last = stages_of(subject).back();
  return last.primitive->outputs(last.subject);
}

void check_last_leeway(const Case& subject, const Leeway& leeway) {
  const Stage last = stages_of(subject).back();
  if (last.primitive->check_leeway) last.primitive->check_leeway(last.subject, leeway);
}

/// A name picks that algorithm in the stages that have it, so each comes with every parameter.
std::vector<Algorithm> algorithms_of(const Primitive& chain) {
  const std::vector<const Primitive*>& stages = chain.stages;
  const Names labels = stage_labels(chain.name);
  std::vector<Algorithm> algorithms;
  std::vector<Parameter> parameters;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    for (const Algorithm& algorithm : stages[index]->algorithms) {
      if (std::ranges::find(algorithms, algorithm.name, &Algorithm::name) == algorithms.end()) {
        algorithms.push_back({.name = algorithm.name,
                              .stresses = algorithm.stresses,
                              .layouts = algorithm.layouts,
                              .most_items = algorithm.most_items,
                              .is_for = algorithm.is_for});
      }
      for (Parameter parameter : algorithm.parameters) {
        parameters.push_back(parameter);
        parameter.name = stage_parameter(labels[index], parameter.name);
        parameters.push_back(parameter);
      }
    }
  }
  for (Algorithm& algorithm : algorithms) algorithm.parameters = parameters;
  return algorithms;
}

/// Leaves what the stage would have on its own.
void keep_own_values(Stage& stage, const std::vector<const Primitive*>& all) {
  Params& values = stage.subject.values;
  for (const Primitive* other : all) {
    for (const Axis* axis : other->axes) {
      if (axis != &type_axis() && !has(stage.primitive->axes, axis)) values.erase(axis->name);
    }
  }
  if (!has(stage.primitive->algorithm_names(), stage.subject.chosen("algorithm").value_or("")))
    values["algorithm"] = "auto";
  const std::string prefix = stage_parameter(stage.label, "");
  for (const auto& [name, value] : Params(values)) {
    if (name.starts_with(prefix)) values[name.substr(prefix.size())] = value;
  }
}

/// The catalogue outlives every case, so its primitives need no owner.
std::shared_ptr<const Primitive> shared(const Primitive* primitive) {
  return {std::shared_ptr<void>(), primitive};
}

std::vector<const Primitive*> stage_primitives(const std::string& name) {
  const Names names = split(name, '+');
  if (names.size() > most_stages) throw InputError("a chain has at most {} stages", most_stages);
  if (is_chain(name) && has(names, "")) throw InputError("{} has an empty stage", in_quotes(name));
  std::vector<const Primitive*> stages;
  stages.reserve(names.size());
  for (const std::string& stage : names) stages.push_back(&find_primitive(stage));
  return stages;
}

}  // namespace

Names stage_labels(const std::string& name) {
  const Names names = split(name, '+');
  Names labels = names;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (std::ranges::count(names, names[index]) > 1) labels[index] += fmt::format("-{}", index + 1);
  }
  return labels;
}

std::string stage_parameter(const std::string& label, const std::string& name) {
  return parameter_name(label + "." + name);
}

std::vector<Stage> stages_of(const Case& subject) {
  const std::vector<const Primitive*>& primitives = subject.primitive->stages;
  if (primitives.empty()) return {{subject.primitive.get(), "", subject}};
  const Names labels = stage_labels(subject.primitive->name);
  std::vector<Stage> stages;
  Case next = subject;
  for (std::size_t index = 0; index < primitives.size(); ++index) {
    next.primitive = shared(primitives[index]);
    Stage stage{primitives[index], labels[index], next, index + 1 == primitives.size()};
    keep_own_values(stage, primitives);
    const Port output = stage.primitive->outputs(stage.subject).front();
    next.values["n"] = std::to_string(output.capacity);
    next.values["type"] = name_of(output.type);
    next.values.erase("count");
    stages.push_back(std::move(stage));
  }
  return stages;
}

std::shared_ptr<const Primitive> primitive_or_chain(const std::string& name) {
  const std::vector<const Primitive*> stages = stage_primitives(name);
  if (stages.size() == 1) return shared(stages.front());
  Primitive chain{.stages = stages,
                  .settle = settle_stages,
                  .outputs = last_outputs,
                  .check_leeway = check_last_leeway,
                  .is_identity = std::ranges::all_of(stages, &Primitive::is_identity),
                  .scrutiny = {stages.front()->scrutiny.hardest_distribution}};
  Names names;
  for (const Primitive* stage : stages) {
    names.push_back(stage->name);
    chain.scrutiny.is_slow_on_software |= stage->scrutiny.is_slow_on_software;
    for (const std::string& retired : stage->retired_parameters)
      chain.retired_parameters.insert(chain.retired_parameters.end(),
                                      {retired, stage_parameter(stage->name, retired)});
    for (const Axis* axis : stage->axes) {
      if (!has(chain.axes, axis)) chain.axes.push_back(axis);
    }
    chain.defaults.insert(stage->defaults.begin(), stage->defaults.end());
    chain.other_values.insert(stage->other_values.begin(), stage->other_values.end());
    chain.unlocked_by.insert(stage->unlocked_by.begin(), stage->unlocked_by.end());
    chain.choices.insert(stage->choices.begin(), stage->choices.end());
  }
  chain.name = join(names, "+");
  at_place(chain.name, [&] { require_fit(stages); });
  // A stage that takes only u32 decides for all.
  if (chain.defaults.contains("type")) std::erase(chain.axes, &type_axis());
  if (std::ranges::any_of(stages,
                          [](const Primitive* stage) { return stage->check_input != nullptr; }))
    chain.unlocked_by.clear();
  chain.algorithms = algorithms_of(chain);
  return std::make_shared<Primitive>(std::move(chain));
}

bool settles(Case& subject) {
  try {
    if (subject.primitive->settle) subject.primitive->settle(subject);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace gpuprim
