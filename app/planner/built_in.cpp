#include "planner/built_in.hpp"

#include <list>
#include <ranges>
#include <utility>

#include "base/errors.hpp"
#include "primitives/common/values.hpp"

namespace gpuprim {
namespace {

/// The fewest items, from the choice's least to `most`, with which `n` needs no more waves of
/// tiles. A last wave that is partly empty takes nearly as long as a full one.
std::uint32_t items_for_whole_waves(std::uint64_t n, const Choice& choice, std::uint32_t workgroup,
                                    std::uint32_t most) {
  const std::uint64_t threads = choice.tiles_at_once * workgroup;
  const std::uint64_t waves = std::max<std::uint64_t>(ceil_div(n, threads * most), 1);
  // Kernels load whole vectors only if the items are a multiple of 4.
  const std::uint64_t step = most % 4 == 0 ? 4 : 1;
  const std::uint64_t items = ceil_div(n, waves * threads * step) * step;
  return std::min<std::uint64_t>(std::max<std::uint64_t>(items, choice.least_items), most);
}

void fill_device(Tuning& tuning, const Case& subject, const Choice& choice,
                 const Algorithm& algorithm) {
  if (choice.tiles_at_once == 0) return;
  const auto bound =
      std::ranges::find(algorithm.parameters, Parameter::Kind::grid_bound, &Parameter::kind);
  if (bound != algorithm.parameters.end() && tuning.at(bound->name) != 0) {
    if (!subject.chosen(bound->name)) tuning[bound->name] = choice.tiles_at_once;
  } else if (!subject.chosen("items")) {
    tuning["items"] =
        items_for_whole_waves(subject.n(), choice, tuning.at("workgroup"), tuning.at("items"));
  }
}

void lapse_unsuited(Tuning& tuning, const Case& subject, const Algorithm& algorithm) {
  const auto is_turned_on = [&](const std::string& name) {
    return subject.chosen(name).value_or("0") != "0";
  };
  for (const Parameter& parameter : algorithm.parameters) {
    if (!subject.chosen(parameter.name) && std::ranges::any_of(parameter.lapses_with, is_turned_on))
      tuning[parameter.name] = 0;
  }
}

using Choices = std::vector<const Choice*>;

/// The tunings to try for a choice, in order. What the user fixed comes before the choice's own
/// values, and what the choice leaves out comes from the last one for the same algorithm.
std::vector<Tuning> tunings_of(const Case& subject, const Choice& choice, const Choices& choices) {
  auto use = choice.use;
  for (const Choice* other : std::views::reverse(choices)) {
    if (other->algorithm == choice.algorithm)
      use.insert(use.end(), other->use.begin(), other->use.end());
  }
  if (subject.chosen("subgroup")) use.push_back({"subgroup", {}});
  std::vector<Tuning> tunings{{}};
  for (auto& [name, values] : use) {
    if (tunings.front().contains(name)) continue;
    if (subject.chosen(name)) values = {static_cast<std::uint32_t>(subject.number(name))};
    std::vector<Tuning> extended;
    for (Tuning& tuning : tunings) {
      for (const std::uint32_t value : values) {
        tuning[name] = value;
        extended.push_back(tuning);
      }
    }
    tunings = std::move(extended);
  }
  const Algorithm& algorithm = subject.primitive->algorithm(choice.algorithm);
  for (Tuning& tuning : tunings) {
    lapse_unsuited(tuning, subject, algorithm);
    fill_device(tuning, subject, choice, algorithm);
  }
  return tunings;
}

/// A case, and one of the tunings to try for it.
struct Candidate {
  const Case* subject;
  const Algorithm* algorithm;
  Tuning tuning;

  bool operator==(const Candidate&) const = default;
};

/// Returns the values that it ran with.
Tuning add_algorithm(PlanBuilder& builder, const Candidate& candidate) {
  const auto& [subject, algorithm, tuning] = candidate;
  const Shape shape =
      fit_shape(builder.device(), tuning.at("workgroup"), tuning.at("items"),
                tuning.contains("subgroup") ? std::optional(tuning.at("subgroup")) : std::nullopt);
  const bool keeps_non_finite = builder.device().limits.has_exact_specials(subject->result_type());
  if (!keeps_non_finite) builder.plan().leeway.non_finite = NonFiniteSums::anything;
  Tuning used = algorithm->plan(builder, *subject, shape, tuning);
  Params& params = builder.plan().params;
  for (const auto& [name, value] : used) params[name] = std::to_string(value);
  params["algorithm"] = algorithm->name;
  params["subgroup"] = std::to_string(shape.subgroup);
  params["subgroup_mode"] = shape.emulated ? "emulated" : builder.device().own_subgroup_mode();
  return used;
}

/// Whether the user set a tuning parameter that only other algorithms have.
bool ignores_a_setting(const Case& subject, const Choice& choice) {
  const Primitive& primitive = *subject.primitive;
  const Algorithm& own = primitive.algorithm(choice.algorithm);
  for (const Algorithm& other : primitive.algorithms) {
    if (!other.serves(subject)) continue;
    for (const Parameter& parameter : other.parameters) {
      if (subject.chosen(parameter.name) && !own.has_parameter(parameter.name)) return true;
    }
  }
  return false;
}

Choices choices_that_apply(const Case& subject, const std::vector<Choice>& all) {
  const Names serving = subject.primitive->algorithm_names(subject);
  const std::optional<std::string> chosen = subject.chosen("algorithm");
  if (chosen && !has(serving, *chosen)) {
    const std::string layout = layout_of(subject);
    if (const Algorithm& named = subject.primitive->algorithm(*chosen); has(named.layouts, layout))
      throw Unsupported("{} is for {}", *chosen, named.purpose);
    throw Unsupported("{} is not for a case with {}; those are {}", *chosen,
                      layout.empty() ? "one whole input" : in_quotes(layout), join(serving));
  }
  Choices choices;
  for (const Choice& choice : all) {
    if (chosen.value_or(choice.algorithm) == choice.algorithm && has(serving, choice.algorithm) &&
        choice.applies_to(subject))
      choices.push_back(&choice);
  }
  return choices;
}

/// They point to `subject`.
std::vector<Candidate> candidates_for(const Case& subject, const std::vector<Choice>& all) {
  const Choices choices = choices_that_apply(subject, all);
  Choices in_order = choices;
  std::ranges::stable_partition(in_order, [&](const Choice* choice) {
    return !choice->is_built_in || !ignores_a_setting(subject, *choice);
  });
  std::vector<Candidate> candidates;
  for (const Choice* choice : in_order) {
    for (Tuning& tuning : tunings_of(subject, *choice, choices)) {
      Candidate candidate{&subject, &subject.primitive->algorithm(choice->algorithm),
                          std::move(tuning)};
      if (!has(candidates, candidate)) candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

/// Calls `add` on a copy of the builder for each candidate, and keeps the first that fits.
template <class Add>
void keep_first_that_fits(PlanBuilder& builder, const std::vector<Candidate>& candidates, Add add) {
  std::string obstacle = "no profile has a choice for this case";
  for (const Candidate& candidate : candidates) {
    try {
      PlanBuilder attempt = builder;
      add(attempt, candidate);
      builder = std::move(attempt);
      return;
    } catch (const Unsupported& reason) {
      obstacle = reason.what();
    }
  }
  throw Unsupported("{}", obstacle);
}

/// The user's parameters are for the algorithm itself, and only its own are reported.
void add_stand_in(PlanBuilder& builder, const Candidate& chosen,
                  const std::vector<Params>& stand_ins, const std::vector<Choice>& choices) {
  if (stand_ins.empty()) return;
  std::vector<Candidate> candidates;
  std::list<Case> subjects;
  for (const Params& settings : stand_ins) {
    Case& subject = subjects.emplace_back(*chosen.subject);
    for (const Parameter& parameter : chosen.algorithm->parameters)
      subject.values.erase(parameter.name);
    for (const auto& [name, value] : settings) subject.values[name] = value;
    std::ranges::move(candidates_for(subject, choices), std::back_inserter(candidates));
  }
  const Params params = builder.plan().params;
  keep_first_that_fits(builder, candidates, add_algorithm);
  builder.end_stand_in();
  builder.plan().params = params;
}

/// 0 unless the candidate should leave small counts to other kernels.
std::uint32_t small_limit_of(const Candidate& candidate, const PlanBuilder& builder) {
  const auto found = candidate.tuning.find("small_limit");
  if (found == candidate.tuning.end() || !builder.is_indirect()) return 0;
  // In a capacity that is not much larger, the idle dispatches would cost more than smaller tiles
  // gain.
  return found->second <= builder.capacity() / 4 ? found->second : 0;
}

/// The user's parameters hold for the small count too, but only those for the capacity are
/// reported.
void add_for_small_count(PlanBuilder& builder, const Candidate& chosen, std::uint32_t most,
                         const std::vector<Choice>& choices) {
  Case small = *chosen.subject;
  small.values["n"] = std::to_string(most);
  // A profile's choices for a count are for a kernel that runs by itself. Idle beside the large
  // one, such a tile made a compact take 60% longer on Hopper.
  small.values.erase("count");
  std::vector<Candidate> candidates = candidates_for(small, choices);
  std::erase_if(candidates, [](const Candidate& each) {
    return !each.algorithm->has_parameter("small_limit");
  });
  const Params params = builder.plan().params;
  builder.begin_small_count(most);
  keep_first_that_fits(builder, candidates, add_algorithm);
  builder.end_small_count();
  builder.plan().params = params;
}

void add_candidate(PlanBuilder& builder, const Candidate& candidate,
                   const std::vector<Choice>& choices) {
  const std::uint32_t small_limit = small_limit_of(candidate, builder);
  if (small_limit != 0) add_for_small_count(builder, candidate, small_limit, choices);
  const std::uint64_t small_depth = builder.plan().leeway.sum_depth;
  const Tuning used = add_algorithm(builder, candidate);
  builder.plan().leeway.sum_depth = std::max(builder.plan().leeway.sum_depth, small_depth);
  if (candidate.algorithm->stand_ins != nullptr)
    add_stand_in(builder, candidate, candidate.algorithm->stand_ins(used), choices);
  if (small_limit != 0) builder.end_stand_in();
  if (candidate.tuning.contains("small_limit"))
    builder.plan().params["small_limit"] = std::to_string(small_limit);
}

void add_first_that_fits(PlanBuilder& builder, const Case& subject,
                         const std::vector<Choice>& choices) {
  keep_first_that_fits(builder, candidates_for(subject, choices),
                       [&](PlanBuilder& attempt, const Candidate& candidate) {
                         add_candidate(attempt, candidate, choices);
                       });
}

/// The ports of a finished stage, as the next one's inputs. `first` has those of the first stage.
PlanBuilder::Ports handed_on(PlanBuilder::Ports ports, const Stage& stage,
                             const PlanBuilder::Ports& first) {
  const Yield yield = stage.primitive->yield;
  ports["input"] = ports.at("output");
  if (yield == Yield::some_items) ports["count"] = ports.at("output_count");
  if (yield == Yield::bins) ports.erase("count");
  hand_values_on(stage.subject, first, ports);
  return ports;
}

void add_chain(PlanBuilder& builder, const std::vector<Stage>& stages,
               const std::vector<Choice>& choices) {
  Params params;
  const PlanBuilder::Ports first = builder.ports();
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const Stage& stage = stages[index];
    if (index > 0) {
      begin_stage(builder, stage, handed_on(builder.ports(), stages[index - 1], first));
    }
    builder.plan().leeway = {};  // only the last stage's sums can be rounded
    Case subject = stage.subject;
    // A profile may have choices of its own for a count, such as an earlier stage writes.
    if (builder.is_indirect()) subject.values.emplace("count", subject.values.at("n"));
    add_first_that_fits(builder, subject, choices);
    for (const auto& [name, value] : std::exchange(builder.plan().params, {})) {
      params[name.starts_with("subgroup") ? name : stage_parameter(stage.label, name)] = value;
    }
  }
  builder.plan().params = params;
}

}  // namespace

std::vector<Plan> BuiltInKernels::plans(const Case& subject, const Target& target) const {
  const std::vector<Stage> stages = stages_of(subject);
  const Device device = target.device_for(subject);
  PlanBuilder builder = builder_with_ports(subject, stages.front(), device);
  if (stages.size() > 1) {
    add_chain(builder, stages, target.choices);
  } else {
    add_first_that_fits(builder, subject, target.choices);
  }
  return {std::move(builder.plan())};
}

std::shared_ptr<const KernelSource> built_in_kernels() {
  static const auto source = std::make_shared<const BuiltInKernels>();
  return source;
}

}  // namespace gpuprim
