// Writes a Plan as a manifest that gives the same Plan again.
#include <fmt/core.h>

#include "export/c_text.hpp"
#include "export/contract.hpp"
#include "export/writers.hpp"
#include "measure/json.hpp"
#include "planner/workload.hpp"

namespace gpuprim {
namespace {

class ManifestWriter {
 public:
  ManifestWriter(const Package& package, const Variant& variant)
      : package_(&package), variant_(&variant), plan_(&variant.full().plan) {
    for (const Step& step : plan_->steps) {
      if (subgroup_ == 0) subgroup_ = step.kernel.full_subgroup;
    }
    root_ = {{"name", origin_of(package)}, {"primitive", package.subject.primitive->name}};
    if (package.variants.size() > 1)
      root_["name"] =
          fmt::format("{} It has the kernels for {}.", origin_of(package), variant.label());
    add_supports();
    add_contract();
    add_buffers();
    for (const Transfer& step : plan_->before) root_["before"].push_back(transfer_json(step));
    for (const Step& step : plan_->steps) root_["passes"].push_back(pass_json(step));
    for (const Transfer& step : plan_->after) root_["after"].push_back(transfer_json(step));
  }

  const Json& root() const { return root_; }

 private:
  void add_supports() {
    const Case& subject = package_->subject;
    Params supports{{"n", subject.values.at("n")}, {"type", subject.values.at("type")}};
    for (const Axis* axis : subject.primitive->axes) {
      if (is_read_from_buffer(subject, axis->name)) continue;
      if (has(subject.source->domain.shadowed_axes, axis->name)) continue;
      if (subject.paths.contains(axis->name)) {
        // Any table of the same size will do.
        const auto size = static_cast<std::uint64_t>(variables_of(subject).at(axis->name));
        root_["constraints"].push_back(fmt::format("{} == {}", axis->name, size));
      } else if (subject.has(axis->name)) {
        supports[axis->name] = subject.values.at(axis->name);
      } else if (axis->unset_value != nullptr) {
        supports[axis->name] = axis->unset_value(subject);
      }
    }
    if (subgroup_ != 0) supports["subgroup"] = std::to_string(subgroup_);
    root_["supports"] = params_json(supports);
  }

  void add_contract() {
    const Leeway& leeway = plan_->leeway;
    // A manifest's depth leaves out the rounding of the result itself.
    if (rounds(package_->subject))
      root_["sum_depth"] = std::max<std::uint64_t>(leeway.sum_depth, 1) - 1;
    if (leeway.takes_any_tie) root_["ties"] = "any";
    if (leeway.takes_any_order) root_["stable"] = false;
    if (leeway.closes_last_bin) root_["last_bin"] = "closed";
    if (plan_->is_robust()) root_["robust"] = true;
    if (const Names& ends = package_->subject.source->domain.item_range; !ends.empty())
      root_["domain"] = ends;
    if (package_->subject.source->domain.limits_count)
      root_["constraints"].push_back(fmt::format("count == {}", package_->subject.valid_count()));
    if (plan_->params.contains("floats")) root_["floats"] = plan_->params.at("floats");
    if (plan_->params.contains("outputs"))
      root_["outputs"] = split(plan_->params.at("outputs"), '+');
  }

  void add_buffers() {
    Names taken{"count"};
    const Case& subject = package_->subject;
    for (const Port& port : input_ports(subject)) taken.push_back(port.name);
    for (const Port& port : subject.primitive->outputs(subject)) taken.push_back(port.name);
    const Names ports = taken;
    for (const Buffer& buffer : plan_->buffers) {
      if (buffer.role == BufferRole::output && !buffer.starts_as.empty()) root_["in_place"] = true;
      // A port comes before any buffer of an algorithm that has the same name.
      const bool is_port = has(ports, buffer.name) && !has(names_, buffer.name) &&
                           (buffer.name != "count" || buffer.role != BufferRole::scratch);
      std::string name = is_port ? buffer.name : identifier_for(buffer.name);
      while (!is_port && has(taken, name)) name += '_';
      names_.push_back(taken.emplace_back(name));
      if (is_port || buffer.role == BufferRole::constant) continue;
      root_[buffer.role == BufferRole::persistent ? "persistent" : "buffers"][name] = buffer.bytes;
    }
  }

  Json slice_json(const char* key, Slice slice) const {
    const Buffer& buffer = plan_->buffers[slice.buffer];
    if (buffer.role == BufferRole::constant && buffer.name != "count")
      return {{"words", buffer.words}};
    Json json{{key, names_[slice.buffer]}};
    write_if_any(json, "offset", slice.offset);
    return json;
  }

  Json transfer_json(const Transfer& step) const {
    const std::string& target = names_[step.to.buffer];
    if (!step.from) return {{"fill", target}, {"with", step.word}, {"bytes", step.bytes}};
    return {{"copy", names_[step.from->buffer]}, {"to", target}, {"bytes", step.bytes}};
  }

  Json binding_json(const Binding& binding) const {
    Json json = slice_json("buffer", binding.slice);
    json["set"] = binding.place.set;
    json["binding"] = binding.place.binding;
    if (binding.is_exact) json["size"] = binding.bytes;
    return json;
  }

  Json pass_json(const Step& step) const {
    Json pass{{"name", step.name}, {"shader", package_->module_of(*variant_, step).file}};
    const UserShader shader = step.kernel.user.value_or(UserShader());
    if (shader.entry != "main") pass["entry"] = shader.entry;
    for (const auto& [id, value] : shader.constants) pass["constants"][std::to_string(id)] = value;
    if (const std::uint32_t own = step.kernel.full_subgroup; own != 0 && own != subgroup_)
      pass["subgroup"] = own;
    if (step.overlaps_previous) pass["barrier"] = false;
    if (const auto* grid = std::get_if<Grid>(&step.groups)) {
      pass["groups"] = *grid;
    } else {
      pass["indirect"] = slice_json("buffer", std::get<Slice>(step.groups));
      if (step.is_grid_visible) pass["indirect"]["ready"] = true;
    }
    for (const Binding& binding : step.bindings) pass["bindings"].push_back(binding_json(binding));
    for (const Argument& argument : step.arguments) {
      const auto* slice = std::get_if<Slice>(&argument);
      pass["push"].push_back(slice != nullptr ? slice_json("address", *slice)
                                              : Json(std::get<std::uint32_t>(argument)));
    }
    return pass;
  }

  const Package* package_;
  const Variant* variant_;
  const Plan* plan_;
  /// That of the first kernel which needs one.
  std::uint32_t subgroup_ = 0;
  /// By a buffer's place in the Plan.
  Names names_;
  Json root_;
};

}  // namespace

std::string manifest_text(const Package& package, const Variant& variant) {
  return json_text(ManifestWriter(package, variant).root(), 2) + '\n';
}

}  // namespace gpuprim
