#include <filesystem>
#include <limits>

#include "base/errors.hpp"
#include "base/expression.hpp"
#include "manifest/manifest.hpp"
#include "os/files.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint64_t size_max = 1ULL << 53;
/// Of steps and of turns of loops together.
constexpr std::size_t most_work = 4096;

std::vector<const Node*> items_at(const Node& node, std::string_view key) {
  const Node* found = node.find(key);
  return found == nullptr ? std::vector<const Node*>() : found->items();
}

std::span<const Node> members_at(const Node& node, std::string_view key) {
  const Node* found = node.find(key);
  return found == nullptr ? std::span<const Node>() : found->members();
}

bool flag_at(const Node& node, std::string_view key, bool fallback) {
  const Node* found = node.find(key);
  return found == nullptr ? fallback : found->flag();
}

class ManifestPlanner {
 public:
  ManifestPlanner(PlanBuilder& builder, const Case& subject)
      : builder_(&builder),
        subject_(&subject),
        primitive_(&find_primitive(subject.primitive)),
        manifest_(manifest_of(subject)) {}

  void plan(const Tuning& tuned) {
    const Node& root = manifest_.root;
    require_supported_axes();
    define_axes();
    define_parameters(tuned);
    define_subgroup();
    for (const Node& node : members_at(root, "variables"))
      define(node.key, value_of(node, size_max));
    for (const Node* constraint : items_at(root, "constraints")) {
      if (value_of(*constraint) == 0)
        throw Unsupported("the manifest requires {}", constraint->text());
    }
    add_buffers();
    for (const Node* buffer : items_at(root, "clear")) add_clear(*buffer);
    add_passes(root.at("passes"));

    Plan& plan = builder_->plan();
    const Node* depth = root.find("sum_depth");
    plan.leeway = {
        .sum_depth = depth != nullptr ? value_of(*depth) + 1 : 1024 + subject_->n() / 256,
        .is_stable = flag_at(root, "stable", true),
        .keeps_non_finite = false};
    if (primitive_->check_leeway) primitive_->check_leeway(*subject_, plan.leeway);
    if (!plan.leeway.is_stable) plan.params["stable"] = "false";
  }

 private:
  std::uint64_t value_of(const Node& node, std::uint64_t most = word_max) const {
    const std::string& text = node.text();
    return at_place(node.place(), [&] { return evaluate(text, 0, most, variables_); });
  }
  void define(std::string_view name, std::uint64_t value) {
    variables_[parameter_name(name)] = static_cast<double>(value);
  }
  std::string path_of(const Node& node) const { return beside(*node.file, node.text()); }

  void require_supported_axes() const {
    for (const auto& [axis, values] : manifest_.supports) {
      const std::string value =
          subject_->has(axis) ? subject_->values.at(axis) : find_axis(axis)->unset_value(*subject_);
      if (!has(values, value))
        throw Unsupported("the manifest supports {} {}, not {}", axis, join(values), value);
    }
    if (subject_->has("count") && !manifest_.reads_count)
      throw Unsupported("the manifest does not bind 'count'");
  }

  void define_axes() {
    define("n", subject_->n());
    for (const Axis& axis : all_axes()) {
      if (axis.variables != nullptr) variables_.merge(axis.variables(*subject_));
      if (axis.scope != Axis::Scope::meaning || axis.choices.empty() || !subject_->has(axis.name))
        continue;
      macros_[upper_case(fmt::format("gpuprim_{}_{}", axis.name, subject_->values.at(axis.name)))] =
          "1";
    }
  }

  void set_parameter(const std::string& name, std::uint64_t value) {
    define(name, value);
    builder_->plan().params[name] = macros_[upper_case(name)] = std::to_string(value);
  }

  void define_parameters(const Tuning& tuned) {
    for (const Parameter& parameter : manifest_.parameters) {
      const std::uint64_t value =
          tuned.contains(parameter.name) ? tuned.at(parameter.name) : parameter.fallback();
      set_parameter(parameter.name,
                    subject_->chosen(parameter.name) ? subject_->number(parameter.name) : value);
    }
  }

  /// A user's shader is never emulated: at a size that the device lacks, it is only told that size.
  void define_subgroup() {
    const Device& device = builder_->device();
    const std::uint32_t own =
        device.subgroup.measured != 0 ? device.subgroup.measured : device.subgroup.reported;
    const std::uint32_t size = subject_->chosen("subgroup") ? subject_->number("subgroup") : own;
    pinned_ = has(device.subgroup.pinnable, size) ? size : 0;
    native_ = runs_natively(device, size) ? size : 0;
    set_parameter("subgroup", size);
    builder_->plan().params["subgroup_mode"] = native_ != 0 ? "native" : "assumed";
  }

  Slice add_constant(const std::string& name, std::vector<std::uint32_t> words) {
    const Slice slice =
        builder_->add_buffer(name, BufferRole::constant, ceil_div(words.size(), 4) * 16);
    builder_->plan().buffers.back().words = std::move(words);
    return slice;
  }

  void start_outputs_as_inputs(const Node& in_place) {
    Plan& plan = builder_->plan();
    const std::vector<Port> outputs = primitive_->outputs(*subject_);
    if (outputs.front().in_place_of.empty()) {
      in_place.fail(fmt::format(
          "{} cannot run in place: its output would start as the right answer, with no work done",
          primitive_->name));
    }
    for (const Port& port : outputs)
      plan.buffers[*plan.find(port.name)].starts_as = port.in_place_of;
  }

  void add_buffers() {
    for (const Buffer& buffer : builder_->plan().buffers)
      buffers_[buffer.name] = builder_->port(buffer.name);
    if (flag_at(manifest_.root, "in_place", false))
      start_outputs_as_inputs(manifest_.root.at("in_place"));
    if (!buffers_.contains("count"))
      buffers_["count"] = add_constant("count", {static_cast<std::uint32_t>(subject_->n())});
    for (const Node& node : members_at(manifest_.root, "buffers")) {
      const std::string name = parameter_name(node.key);
      if (buffers_.contains(name))
        node.fail(in_quotes(node.key) + " is one of the primitive's own buffers");
      buffers_[name] = builder_->add_buffer(name, BufferRole::scratch,
                                            ceil_div(value_of(node, size_max), 4) * 4);
    }
  }

  Slice& buffer_named(const Node& node) {
    Names names;
    for (const auto& buffer : buffers_) names.push_back(buffer.first);
    const std::string& name = node.text();
    return buffers_.at(at_place(node.place(), [&] { return choose_name("buffer", name, names); }));
  }
  std::uint64_t bytes_of_buffer(Slice slice) const {
    return builder_->plan().buffers[slice.buffer].bytes;
  }

  /// A buffer's name, or an object with the name at `key` and perhaps an offset.
  Slice slice_of(const Node& node, std::string_view key) {
    if (node.kind != Node::Kind::object) return buffer_named(node);
    const Slice start = buffer_named(node.at(key));
    const Node* offset = node.find("offset");
    if (offset == nullptr) return start;
    const std::uint64_t bytes = value_of(*offset);
    if (bytes > bytes_of_buffer(start) || bytes % 4 != 0) {
      offset->fail(fmt::format("offset {} must be a multiple of 4 within the buffer's {} bytes",
                               bytes, bytes_of_buffer(start)));
    }
    return start + bytes;
  }

  Binding binding_of(const Node& node, std::uint32_t position) {
    Binding binding{.number = position};
    const bool is_object = node.kind == Node::Kind::object;
    if (is_object) node.allow_keys({"buffer", "offset", "words", "binding"});
    if (is_object && node.find("binding") != nullptr)
      binding.number = value_of(node.at("binding"), 1023);
    if (is_object && node.find("words") != nullptr) {
      std::vector<std::uint32_t> words;
      for (const Node* word : items_at(node, "words")) words.push_back(value_of(*word));
      binding.slice = add_constant("words at " + node.place(), words);
    } else {
      binding.slice = slice_of(node, "buffer");
    }
    const DeviceLimits& limits = builder_->device().limits;
    const std::uint64_t bytes = bytes_of_buffer(binding.slice) - binding.slice.offset;
    if (bytes > limits.max_binding_bytes || binding.slice.offset % limits.binding_alignment != 0) {
      throw Unsupported(
          "{}: the device binds up to {} bytes at multiples of {}, and this is {} bytes at {}",
          node.place(), limits.max_binding_bytes, limits.binding_alignment, bytes,
          binding.slice.offset);
    }
    return binding;
  }

  std::variant<Grid, Slice> groups_of(const Node& pass) {
    if (const Node* indirect = pass.find("indirect")) {
      if (indirect->kind == Node::Kind::object) indirect->allow_keys({"buffer", "offset"});
      const Slice slice = slice_of(*indirect, "buffer");
      if (bytes_of_buffer(slice) - slice.offset < sizeof(Grid))
        indirect->fail("an indirect dispatch reads 12 bytes, and there are fewer");
      return slice;
    }
    const std::vector<const Node*> sides = pass.at("groups").items();
    Grid grid{1, 1, 1};
    if (sides.empty() || sides.size() > grid.size())
      pass.at("groups").fail("'groups' is one number, or a list of up to three");
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
      const std::uint64_t groups = value_of(*sides[axis], size_max);
      const std::uint32_t limit = builder_->device().limits.max_groups.at(axis);
      if (groups > limit)
        throw Unsupported("{}: {} workgroups are over the device's limit of {}", pass.place(),
                          groups, limit);
      grid.at(axis) = groups;
    }
    return grid;
  }

  Kernel kernel_of(const Node& pass) const {
    UserShader shader;
    if (const Node* entry = pass.find("entry")) shader.entry = entry->text();
    for (const Node* folder : items_at(manifest_.root, "include"))
      shader.include_dirs.push_back(path_of(*folder));
    for (const Node& constant : members_at(pass, "constants")) {
      const auto id =
          at_place(constant.place(), [&] { return evaluate(constant.key, 0, word_max); });
      shader.constants[id] = value_of(constant);
    }
    Kernel kernel{.path = path_of(pass.at("shader")),
                  .macros = macros_,
                  .pinned_subgroup = pinned_,
                  .full_subgroup = native_,
                  .user = shader};
    for (const Node& macro : members_at(pass, "defines"))
      kernel.macros[macro.key] = std::to_string(value_of(macro));
    return kernel;
  }

  void add_dispatch(const Node& pass) {
    const Node* name = pass.find("name");
    Step step{.name = name != nullptr
                          ? name->text()
                          : std::filesystem::path(pass.at("shader").text()).stem().string(),
              .kernel = kernel_of(pass),
              .groups = groups_of(pass),
              .place = pass.place()};
    step.name += turn_;
    for (const Node* node : items_at(pass, "bindings")) {
      const Binding binding =
          binding_of(*node, step.bindings.empty() ? 0 : step.bindings.back().number + 1);
      if (std::ranges::find(step.bindings, binding.number, &Binding::number) !=
          step.bindings.end()) {
        node->fail(fmt::format("binding {} is given twice", binding.number));
      }
      step.bindings.push_back(binding);
    }
    for (const Node* node : items_at(pass, "push")) {
      if (node->kind == Node::Kind::object) {
        node->allow_keys({"address", "offset"});
        step.arguments.emplace_back(slice_of(*node, "address"));
      } else {
        step.arguments.emplace_back(static_cast<std::uint32_t>(value_of(*node)));
      }
    }
    if (step.push_bytes() > push_constant_bytes)
      pass.fail(fmt::format("'push' is over {} bytes", push_constant_bytes));
    builder_->plan().steps.push_back(std::move(step));
  }

  void add_clear(const Node& node) {
    const Slice slice = buffer_named(node);
    builder_->clear(slice, bytes_of_buffer(slice));
    builder_->plan().steps.back().name = fmt::format("clear {}{}", node.text(), turn_);
  }

  void add_loop(const Node& loop) {
    const Variables outer = variables_;
    const std::string outer_turn = turn_;
    const std::uint64_t turns = value_of(loop.at("repeat"), most_work);
    for (std::uint64_t turn = 0; turn < turns; ++turn) {
      if (const Node* index = loop.find("index")) define(index->text(), turn);
      turn_ = fmt::format("{} {}", outer_turn, turn);
      add_passes(loop.at("passes"));
      for (const Node* pair : items_at(loop, "swap")) {
        if (pair->items().size() != 2)
          pair->fail(R"(each swap is two names, as in "swap": [["output", "tmp"]])");
        std::swap(buffer_named(*pair->items()[0]), buffer_named(*pair->items()[1]));
      }
    }
    variables_ = outer;
    turn_ = outer_turn;
  }

  void add_passes(const Node& passes) {
    work_ += std::max<std::size_t>(passes.items().size(), 1);
    if (work_ > most_work) passes.fail(fmt::format("the loops make over {} passes", most_work));
    for (const Node* pass : passes.items()) {
      if (pass->find("when") != nullptr && value_of(pass->at("when")) == 0) continue;
      if (pass->find("repeat") != nullptr) add_loop(*pass);
      for (const Node* buffer : items_at(*pass, "clear")) add_clear(*buffer);
      if (pass->find("shader") != nullptr) add_dispatch(*pass);
    }
  }

  PlanBuilder* builder_;
  const Case* subject_;
  const Primitive* primitive_;
  Manifest manifest_;
  Variables variables_;
  Macros macros_;
  std::uint32_t pinned_ = 0;
  std::uint32_t native_ = 0;
  /// What each name stands for now: swaps change it.
  std::map<std::string, Slice> buffers_;
  /// The indices of the enclosing loops, for the names of steps.
  std::string turn_;
  std::size_t work_ = 0;
};

}  // namespace

void plan_manifest(PlanBuilder& builder, const Case& subject, const Tuning& tuned) {
  ManifestPlanner(builder, subject).plan(tuned);
}

}  // namespace gpuprim
