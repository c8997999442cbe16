#include "manifest/manifest.hpp"

#include <limits>

#include "base/errors.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t word_max = std::numeric_limits<std::uint32_t>::max();

/// Whether a pass names this buffer. `push` and `groups` hold numbers, unless inside an object.
bool mentions(const Node& node, const std::string& buffer) {
  if (node.kind == Node::Kind::scalar) {
    return normal_name(node.scalar) == normal_name(buffer) && normal_name(node.key) != "name";
  }
  return std::ranges::any_of(node.children,
                             [&](const Node& child) { return mentions(child, buffer); });
}

void check_passes(const Node& passes) {
  for (const Node* pass : passes.items()) {
    if (pass->find("repeat") != nullptr) {
      pass->allow_keys({"repeat", "index", "passes", "swap", "when"});
      check_passes(pass->at("passes"));
      continue;
    }
    pass->allow_keys({"shader", "name", "entry", "groups", "indirect", "bindings", "push",
                      "constants", "defines", "clear", "when", "repeat"});
    if (pass->find("clear") == nullptr) pass->at("shader");
    if (pass->find("shader") != nullptr &&
        (pass->find("groups") == nullptr) == (pass->find("indirect") == nullptr)) {
      pass->fail("a pass needs either 'groups' or 'indirect'");
    }
  }
}

Parameter read_parameter(const Node& node) {
  Parameter parameter{parameter_name(node.key), 0, word_max};
  const bool is_shape = parameter.name == "workgroup" || parameter.name == "items";
  if ((find_axis(parameter.name) != nullptr && !is_shape) || parameter.name == "stable")
    node.fail(in_quotes(node.key) + " is an axis, so it cannot be a parameter");
  for (const Node* item : node.items()) parameter.candidates.push_back(item->number(0, word_max));
  if (parameter.candidates.empty()) node.fail("a parameter needs at least one value");
  return parameter;
}

}  // namespace

Manifest read_manifest(const std::string& path) {
  Manifest manifest{.root = read_document(path)};
  const Node& root = manifest.root;
  root.allow_keys({"primitive", "name", "params", "variables", "constraints", "supports", "stable",
                   "sum_depth", "in_place", "include", "buffers", "clear", "passes"});
  const std::string& name = root.at("primitive").text();
  const Primitive& primitive =
      *at_place(root.at("primitive").place(), [&] { return &find_primitive(name); });
  manifest.primitive = primitive.name;
  check_passes(root.at("passes"));
  if (const Node* params = root.find("params")) {
    for (const Node& node : params->members()) manifest.parameters.push_back(read_parameter(node));
  }
  if (const Node* supports = root.find("supports")) {
    Names axes{"type"};
    for (const Axis* axis : primitive.axes) {
      if (axis != &type_axis()) axes.push_back(axis->name);
    }
    supports->allow_keys(axes);
    for (const Node& axis : supports->members()) {
      if (axis.items().empty()) axis.fail("the list is empty");
      for (const std::string& value : axis.texts())
        manifest.supports[normal_name(axis.key)].push_back(normal_name(value));
    }
  }
  const auto binds = [&](const std::string& buffer) { return mentions(root.at("passes"), buffer); };
  for (const Axis* axis : primitive.axes) {
    if (axis->implied_by_bindings != nullptr)
      manifest.supports.emplace(axis->name, Names{axis->implied_by_bindings(binds)});
  }
  manifest.reads_count = binds("count");
  return manifest;
}

}  // namespace gpuprim
