#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "manifest/dispatch.hpp"
#include "manifest/manifest.hpp"
#include "manifest/transfers.hpp"
#include "os/files.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

/// Of steps and of turns of loops together.
constexpr std::size_t most_work = 4096;

class ManifestPlanner {
 public:
  ManifestPlanner(const Manifest& manifest, PlanBuilder& builder, const Case& subject)
      : subject_(&subject),
        primitive_(subject.primitive.get()),
        manifest_(&manifest),
        scope_(builder) {}

  void plan(const Tuning& tuned) {
    const Node& root = manifest_->root;
    require_supported_axes();
    require_known_variants();
    define_axes();
    define_parameters(tuned);
    define_subgroup(tuned);
    for (const Node& node : members_at(root, "variables"))
      scope_.define(node.key, scope_.value_of(node, Scope::size_max));
    require_constraints();
    if (const Node* range = root.find("domain"))
      at_place(range->place(), [&] { return item_range_of(*subject_); });
    for (const Node* folder : items_at(root, "include"))
      common_.user->include_dirs.push_back(beside(*root.file, folder->text()));
    common_.is_robust = manifest_->is_robust;
    add_buffers();
    add_steps_before(root, scope_);
    for (const Node* buffer : items_at(root, "clear")) add_clear(*buffer);
    add_passes(root.at("passes"));
    add_steps_after(root, scope_);
    time_set_up(scope_.builder());
    if (!built().after.empty()) require_work_left("use 'after'", root.at("after"));
    claim_leeway();
  }

 private:
  Plan& built() const { return scope_.builder().plan(); }

  void require_supported_axes() const {
    for (const auto& [axis, values] : manifest_->domain.supports) {
      std::string value = subject_->has(axis) ? subject_->values.at(axis) : "unset";
      if (!subject_->has(axis) && find_axis(axis)->unset_value != nullptr)
        value = find_axis(axis)->unset_value(*subject_);
      if (find_axis(axis)->implied_value != nullptr)
        value = find_axis(axis)->implied_value(*subject_);
      if (!value.empty() && !has(values, value))
        throw Unsupported("the manifest supports {} {}, not {}", axis, join(values), value);
    }
    if (subject_->has("count") && !manifest_->domain.takes_count)
      throw Unsupported("the manifest does not bind 'count'");
  }

  void require_known_variants() const {
    for (const Axis* axis : primitive_->axes) {
      if (axis->reach == Axis::Reach::ordinary) continue;
      const bool is_set = subject_->has_axis(axis->name);
      if (!is_set && has(manifest_->needed_axes, axis->name))
        throw Unsupported("the manifest binds '{}', so it needs --{}", axis->port, axis->name);
      if (!is_set || !has(manifest_->domain.unknown_axes, axis->name)) continue;
      throw Unsupported(
          "the manifest does not take {0}: it neither {1} nor has {0} under 'supports'", axis->name,
          axis->port.empty() ? "uses " + join(axis->variable_names, " or ")
                             : "binds " + in_quotes(axis->port));
    }
  }

  /// Nothing else may use the count, which a real caller has only on the device.
  void require_constraints() const {
    Scope with_count = scope_;
    with_count.variables.emplace("count", subject_->number(subject_->has("count") ? "count" : "n"));
    for (const Node* constraint : items_at(manifest_->root, "constraints")) {
      if (with_count.value_of(*constraint) == 0)
        throw Unsupported("the manifest requires {}", constraint->text());
    }
  }

  void define_axes() {
    scope_.define("n", subject_->n());
    scope_.variables.merge(variables_of(*subject_));
    for (const Axis& axis : all_axes()) {
      if (axis.scope != Axis::Scope::meaning || axis.choices.empty()) continue;
      std::string value = subject_->has(axis.name) ? subject_->values.at(axis.name) : "";
      if (axis.implied_value != nullptr) value = axis.implied_value(*subject_);
      if (!value.empty())
        common_.macros[upper_case(fmt::format("gpuprim_{}_{}", parameter_name(axis.name), value))] =
            "1";
    }
  }

  void set_parameter(const std::string& name, std::uint64_t value) {
    scope_.define(name, value);
    built().params[name] = common_.macros[upper_case(name)] = std::to_string(value);
  }

  void define_parameters(const Tuning& tuned) {
    for (const Parameter& parameter : manifest_->parameters()) {
      const std::uint64_t value =
          tuned.contains(parameter.name) ? tuned.at(parameter.name) : parameter.fallback();
      set_parameter(parameter.name,
                    subject_->chosen(parameter.name) ? subject_->number(parameter.name) : value);
    }
  }

  /// The size that was asked for, or the profile's, or the device's own; else one that the shaders
  /// are written for.
  std::uint32_t subgroup_size(const Device& device, const Tuning& tuned) const {
    const std::uint32_t own =
        device.subgroup.measured != 0 ? device.subgroup.measured : device.subgroup.reported;
    const std::uint32_t usual = tuned.contains("subgroup") ? tuned.at("subgroup") : own;
    const bool is_chosen = subject_->chosen("subgroup").has_value();
    const std::uint32_t wanted = is_chosen ? subject_->number("subgroup") : usual;
    if (manifest_->subgroups.empty()) return wanted;
    std::vector<std::uint32_t> sizes{wanted};
    if (!is_chosen)
      sizes.insert(sizes.end(), manifest_->subgroups.begin(), manifest_->subgroups.end());
    for (const std::uint32_t size : sizes) {
      if (has(manifest_->subgroups, size) && runs_natively(device, size)) return size;
    }
    const std::string written_for = fmt::format("{}", fmt::join(manifest_->subgroups, " or "));
    if (is_chosen && !has(manifest_->subgroups, wanted))
      throw Unsupported("the manifest supports subgroup {}, not {}", written_for, wanted);
    throw Unsupported(
        "the shaders need subgroup {}, which the device cannot run: its own size is {}",
        is_chosen ? std::to_string(wanted) : written_for, own);
  }

  /// A user's shader is never emulated: at a size that the device lacks, it is only told that size.
  void define_subgroup(const Tuning& tuned) {
    const Device& device = scope_.builder().device();
    const std::uint32_t size = subgroup_size(device, tuned);
    common_.pinned_subgroup = has(device.subgroup.pinnable, size) ? size : 0;
    common_.full_subgroup = runs_natively(device, size) ? size : 0;
    set_parameter("subgroup", size);
    built().params["subgroup_mode"] =
        common_.full_subgroup != 0 ? device.own_subgroup_mode() : "assumed";
  }

  /// Refuses a way for the input to reach the output untimed, where that is already the answer.
  void require_work_left(std::string_view way, const Node& node) const {
    if (!primitive_->is_identity) return;
    node.fail(fmt::format("{} cannot {}: its output could be the right answer with no work done",
                          primitive_->name, way));
  }

  void start_outputs_as_inputs(const Node& in_place) {
    require_work_left("run in place", in_place);
    const std::vector<Port> outputs = primitive_->outputs(*subject_);
    if (outputs.front().in_place_of.empty())
      in_place.fail(primitive_->name + " cannot run in place: its output is not like its input");
    for (const Port& port : outputs)
      built().buffers[*built().find(port.name)].starts_as = port.in_place_of;
  }

  /// The shaders may use an output that they do not claim to write as scratch.
  void keep_only_outputs(const Node& listed) {
    Names known;
    for (const Port& port : primitive_->outputs(*subject_)) known.push_back(port.name);
    Names kept;
    for (const std::string& name : listed.texts()) {
      // Another value of an axis may have it.
      if (!has(known, kept.emplace_back(parameter_name(name))))
        throw Unsupported("the manifest's 'outputs' has {}, and this case has only {}", name,
                          join(known));
    }
    if (kept.empty()) listed.fail("the list is empty");
    for (const std::string& name : known) {
      if (has(kept, name)) continue;
      built().buffers[*built().find(name)].role = BufferRole::scratch;
      built().params["outputs"] = join(kept, "+");
    }
  }

  void keep_between_runs(const Node& persistent) {
    if (persistent.kind == Node::Kind::object) {
      for (const Node& node : persistent.members()) scope_.add_buffer(node, BufferRole::persistent);
      return;
    }
    for (const Node* name : persistent.items()) {
      Buffer& buffer = built().buffers[scope_.buffer_named(*name).buffer];
      if (manifest_->root.find("buffers") == nullptr ||
          manifest_->root.at("buffers").find(buffer.name) == nullptr)
        name->fail("only a buffer of 'buffers' can be persistent, and not " + buffer.name);
      buffer.role = BufferRole::persistent;
    }
  }

  void add_buffers() {
    const Node& root = manifest_->root;
    if (flag_at(root, "in_place", false)) start_outputs_as_inputs(root.at("in_place"));
    if (const Node* outputs = root.find("outputs")) keep_only_outputs(*outputs);
    if (!scope_.buffers.contains("count")) {
      scope_.buffers["count"] =
          scope_.add_constant("count", {static_cast<std::uint32_t>(subject_->n())});
    }
    for (const Node& node : members_at(root, "buffers"))
      scope_.add_buffer(node, BufferRole::scratch);
    if (const Node* persistent = root.find("persistent")) keep_between_runs(*persistent);
  }

  void claim_leeway() {
    const Node& root = manifest_->root;
    const Node* depth = root.find("sum_depth");
    Leeway& leeway = built().leeway;
    leeway = manifest_->leeway;
    leeway.sum_depth =
        depth != nullptr ? scope_.value_of(*depth) + 1 : default_sum_depth(subject_->n());
    if (!is_float(subject_->type())) leeway.floats = FloatRules::total;
    if (leeway.floats == FloatRules::numpy && !primitive_->has_numpy_rules)
      throw Unsupported("NumPy's rules for floats are not defined for {}", primitive_->name);
    if (primitive_->check_leeway) primitive_->check_leeway(*subject_, leeway);
    if (!flag_at(root, "stable", true)) built().params["stable"] = "false";
    if (leeway.closes_last_bin) built().params["last_bin"] = "closed";
    if (manifest_->is_robust) built().params["robust"] = "true";
    if (!manifest_->domain.item_range.empty())
      built().params["domain"] = join(manifest_->domain.item_range, " to ");
    if (leeway.takes_any_tie) built().params["ties"] = "any";
    if (leeway.floats != FloatRules::total)
      built().params["floats"] = float_rules_names.at(static_cast<std::size_t>(leeway.floats));
  }

  void add_clear(const Node& node) {
    add_timed_clear(scope_.buffer_named(node), scope_);
    built().steps.back().name = fmt::format("clear {}{}", node.text(), turn_);
  }

  void add_loop(const Node& loop) {
    const Variables outer = scope_.variables;
    const std::string outer_turn = turn_;
    const std::uint64_t turns = scope_.value_of(loop.at("repeat"), most_work);
    for (std::uint64_t turn = 0; turn < turns; ++turn) {
      if (const Node* index = loop.find("index")) scope_.define(index->text(), turn);
      turn_ = fmt::format("{} {}", outer_turn, turn);
      add_passes(loop.at("passes"));
      for (const Node* pair : items_at(loop, "swap")) {
        if (pair->items().size() != 2)
          pair->fail(R"(each swap is two names, as in "swap": [["output", "tmp"]])");
        std::swap(scope_.buffer_named(*pair->items()[0]), scope_.buffer_named(*pair->items()[1]));
      }
    }
    scope_.variables = outer;
    turn_ = outer_turn;
  }

  void add_passes(const Node& passes) {
    work_ += std::max<std::size_t>(passes.items().size(), 1);
    if (work_ > most_work) passes.fail(fmt::format("the loops make over {} passes", most_work));
    for (const Node* pass : passes.items()) {
      if (!scope_.is_wanted(*pass)) continue;
      if (pass->find("repeat") != nullptr) add_loop(*pass);
      for (const Node* buffer : items_at(*pass, "clear")) add_clear(*buffer);
      if (is_transfer(*pass)) {
        add_timed_transfer(*pass, scope_);
      } else if (pass->find("shader") != nullptr) {
        built().steps.push_back(dispatch_of(*pass, manifest_->root, scope_, common_));
      } else {
        continue;
      }
      built().steps.back().name += turn_;
    }
  }

  const Case* subject_;
  const Primitive* primitive_;
  const Manifest* manifest_;
  Scope scope_;
  Kernel common_{.user = UserShader()};
  /// The indices of the enclosing loops, for the names of steps.
  std::string turn_;
  std::size_t work_ = 0;
};

/// What the first choice for the case's manifest says of its parameters.
Tuning tuning_in(const std::vector<Choice>& choices, const Case& subject) {
  Tuning tuning;
  const auto choice =
      std::ranges::find_if(choices, [&](const Choice& each) { return each.applies_to(subject); });
  if (choice == choices.end()) return tuning;
  for (const auto& [name, values] : choice->use) tuning[name] = values.front();
  return tuning;
}

}  // namespace

std::vector<Plan> Manifest::plans(const Case& subject, const Target& target) const {
  // A manifest is one stage, even if it does the work of a chain.
  Stage last = stages_of(subject).back();
  last.label.clear();
  const Device device = target.device_for(subject);
  PlanBuilder builder = builder_with_ports(subject, last, device);
  ManifestPlanner(*this, builder, subject).plan(tuning_in(target.choices, subject));
  return {std::move(builder.plan())};
}

}  // namespace gpuprim
