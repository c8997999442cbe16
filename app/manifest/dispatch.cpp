#include "manifest/dispatch.hpp"

#include <filesystem>

#include "base/errors.hpp"
#include "os/files.hpp"
#include "plan/shape.hpp"

namespace gpuprim {
namespace {

/// Bindings count on from the one before, and from 0 in a new set.
DescriptorPlace place_of(const Node& node, const Scope& scope,
                         const std::vector<Binding>& earlier) {
  constexpr std::uint32_t last_set = 31;
  constexpr std::uint32_t last_binding = 1023;
  DescriptorPlace place;
  if (!earlier.empty()) place = {earlier.back().place.set, earlier.back().place.binding + 1};
  if (node.kind != Node::Kind::object) return place;
  if (const Node* set = node.find("set");
      set != nullptr && scope.value_of(*set, last_set) != place.set)
    place = {static_cast<std::uint32_t>(scope.value_of(*set)), 0};
  if (const Node* binding = node.find("binding"))
    place.binding = scope.value_of(*binding, last_binding);
  return place;
}

Binding binding_of(const Node& node, Scope& scope, const std::vector<Binding>& earlier) {
  const bool is_object = node.kind == Node::Kind::object;
  if (is_object) node.allow_keys({"buffer", "offset", "size", "words", "set", "binding"});
  Binding binding{.place = place_of(node, scope, earlier)};
  if (std::ranges::find(earlier, binding.place, &Binding::place) != earlier.end())
    node.fail(fmt::format("binding {} is given twice", binding.place.binding));
  if (is_object && node.find("words") != nullptr) {
    binding.slice = scope.add_words(node);
    binding.bytes = 4 * scope.buffer_of(binding.slice).words.size();
    binding.is_words = true;
  } else {
    binding.slice = scope.slice_of(node, "buffer");
    binding.bytes = scope.bytes_from(binding.slice);
  }
  if (const Node* size = is_object ? node.find("size") : nullptr) {
    binding.bytes = scope.value_of(*size, Scope::size_max);
    binding.is_exact = true;
    if (const std::uint64_t room = scope.bytes_from(binding.slice); binding.bytes > room)
      size->fail(
          fmt::format("size {} is more than the {} bytes that are there", binding.bytes, room));
  }
  const DeviceLimits& limits = scope.builder().device().limits;
  if (binding.bytes > limits.max_binding_bytes ||
      binding.slice.offset % limits.binding_alignment != 0) {
    throw Unsupported(
        "{}: the device binds up to {} bytes at multiples of {}, and at n = {} this is {} bytes at "
        "{}",
        node.place(), limits.max_binding_bytes, limits.binding_alignment,
        scope.builder().capacity(), binding.bytes, binding.slice.offset);
  }
  return binding;
}

std::variant<Grid, Slice> groups_of(const Node& pass, Scope& scope) {
  if (const Node* indirect = pass.find("indirect")) {
    if (indirect->kind == Node::Kind::object)
      indirect->allow_keys({"buffer", "offset", "words", "ready"});
    const Slice slice = scope.slice_of(*indirect, "buffer");
    if (scope.bytes_from(slice) < sizeof(Grid))
      indirect->fail("an indirect dispatch reads 12 bytes, and there are fewer");
    return slice;
  }
  const std::vector<const Node*> sides = pass.at("groups").items();
  Grid grid{1, 1, 1};
  if (sides.empty() || sides.size() > grid.size())
    pass.at("groups").fail("'groups' is one number, or a list of up to three");
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    const std::uint64_t groups = scope.value_of(*sides[axis], Scope::size_max);
    const std::uint32_t limit = scope.builder().device().limits.max_groups.at(axis);
    if (groups > limit) {
      throw Unsupported("{}: at n = {}, {} workgroups are over the device's limit of {}",
                        pass.place(), scope.builder().capacity(), groups, limit);
    }
    grid.at(axis) = groups;
  }
  return grid;
}

bool has_ready_grid(const Node& pass, Scope& scope) {
  const Node* indirect = pass.find("indirect");
  const bool is_object = indirect != nullptr && indirect->kind == Node::Kind::object;
  const Node* ready = is_object ? indirect->find("ready") : nullptr;
  if (ready == nullptr || !ready->flag()) return false;
  // The first indirect pass, as in the first turn of a loop, needs its barrier whatever it says.
  return std::ranges::any_of(scope.builder().plan().steps, [](const Step& step) {
    return std::holds_alternative<Slice>(step.groups);
  });
}

Kernel kernel_of(const Node& pass, const Node& root, const Scope& scope, Kernel kernel) {
  kernel.path = beside(*pass.file, pass.at("shader").text());
  for (const Node& macro : members_at(root, "defines"))
    kernel.macros[macro.key] = scope.macro_of(macro, kernel.path);
  for (const Node* file : items_at(pass, "prelude"))
    kernel.user->preludes.push_back(beside(*pass.file, file->text()));
  for (const Node& text : members_at(pass, "replace")) {
    if (text.key.empty()) text.fail("the text to replace is empty");
    kernel.user->replacements[text.key] = scope.macro_of(text, kernel.path);
  }
  if (const Node* entry = pass.find("entry")) kernel.user->entry = entry->text();
  if (const Node* subgroup = pass.find("subgroup")) {
    const Device& device = scope.builder().device();
    const std::uint32_t size = scope.value_of(*subgroup);
    if (!has(subgroup_sizes, size)) subgroup->fail("a subgroup size is 1, 4, 8, 16, 32, 64 or 128");
    if (!runs_natively(device, size))
      throw Unsupported("{} needs subgroup {}, which the device cannot run", kernel.path, size);
    kernel.pinned_subgroup = has(device.subgroup.pinnable, size) ? size : 0;
    kernel.full_subgroup = size;
    kernel.macros["SUBGROUP"] = std::to_string(size);
  }
  for (const Node& constant : members_at(pass, "constants")) {
    const auto id =
        at_place(constant.place(), [&] { return evaluate(constant.key, 0, Scope::word_max); });
    kernel.user->constants[id] = scope.word_of(constant);
  }
  for (const Node& macro : members_at(pass, "defines"))
    kernel.macros[macro.key] = scope.macro_of(macro, kernel.path);
  return kernel;
}

Argument push_constant_of(const Node& node, Scope& scope) {
  if (node.kind != Node::Kind::object || node.find("float") != nullptr) return scope.word_of(node);
  node.allow_keys({"address", "offset", "float", "words"});
  return scope.slice_of(node, "address");
}

}  // namespace

Step dispatch_of(const Node& pass, const Node& root, Scope& scope, const Kernel& common) {
  const Node* name = pass.find("name");
  Step step{.name = name != nullptr
                        ? name->text()
                        : std::filesystem::path(pass.at("shader").text()).stem().string(),
            .kernel = kernel_of(pass, root, scope, common),
            .groups = groups_of(pass, scope),
            .overlaps_previous = pass.find("barrier") != nullptr && !pass.at("barrier").flag(),
            .is_grid_visible = has_ready_grid(pass, scope),
            .place = pass.place()};
  for (const Node* node : items_at(pass, "bindings"))
    step.bindings.push_back(binding_of(*node, scope, step.bindings));
  for (Binding& binding : step.bindings) binding.is_exact |= common.is_robust && !binding.is_words;
  for (const Node* node : items_at(pass, "push"))
    step.arguments.push_back(push_constant_of(*node, scope));
  if (step.push_bytes() > push_constant_bytes)
    pass.fail(fmt::format("'push' is over {} bytes", push_constant_bytes));
  return step;
}

}  // namespace gpuprim
