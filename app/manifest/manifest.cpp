#include "manifest/manifest.hpp"

#include <limits>
#include <set>

#include "base/errors.hpp"
#include "manifest/transfers.hpp"
#include "primitives/chain.hpp"
#include "primitives/common/values.hpp"
#include "shaders/wgsl.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t word_max = std::numeric_limits<std::uint32_t>::max();

/// Whether a step names this buffer. A variable or an entry point may have the same name.
bool mentions(const Node& node, const std::string& buffer, const std::string& outer_key = "") {
  const std::string key = node.key.empty() ? outer_key : normal_name(node.key);
  if (node.kind == Node::Kind::scalar) {
    const Names naming_buffers{"bindings", "buffer", "address", "indirect", "clear",
                               "swap",     "fill",   "copy",    "to"};
    return normal_name(node.scalar) == normal_name(buffer) && has(naming_buffers, key);
  }
  return std::ranges::any_of(node.children,
                             [&](const Node& child) { return mentions(child, buffer, key); });
}

bool declares(const Node& root, const std::string& buffer) {
  return std::ranges::any_of(std::array{"buffers", "persistent"}, [&](const char* key) {
    const Node* list = root.find(key);
    return list != nullptr && list->kind == Node::Kind::object && list->find(buffer) != nullptr;
  });
}

bool spells(const Node& node, const std::string& word) {
  return has(words_in(node.scalar), word) ||
         std::ranges::any_of(node.children, [&](const Node& child) { return spells(child, word); });
}

/// Names ignore case, which nobody means who uses both `p` and `P` in one loop.
void require_nothing_hidden(const Node& root, const Node& loop) {
  const Node* index = loop.find("index");
  for (const char* key : {"params", "variables"}) {
    const Node* list = root.find(key);
    if (index == nullptr || list == nullptr) continue;
    for (const Node& outer : list->members()) {
      if (outer.key != index->text() && lower_case(outer.key) == lower_case(index->text()) &&
          spells(loop.at("passes"), outer.key))
        index->fail(fmt::format("the index '{}' hides '{}', since names ignore case; rename one",
                                index->text(), outer.key));
    }
  }
}

/// The names in the manifest's expressions and bindings, and those that it defines itself.
struct UsedNames {
  std::set<std::string> used;
  std::set<std::string> defined;

  explicit UsedNames(const Node& root) {
    add(root);
    if (root.kind != Node::Kind::object) return;
    for (const char* key : {"params", "variables", "buffers", "persistent"}) {
      const Node* list = root.find(key);
      if (list == nullptr || list->kind != Node::Kind::object) continue;
      for (const Node& node : list->members()) defined.insert(parameter_name(node.key));
    }
  }

  void add(const Node& node) {
    const std::string key = normal_name(node.key);
    if (has(Names{"name", "shader", "entry", "text", "include", "supports", "prelude"}, key))
      return;
    if (key == "index") defined.insert(parameter_name(node.scalar));
    for (const std::string& word : words_in(lower_case(node.scalar))) used.insert(word);
    for (const Node& child : node.children) add(child);
  }

  bool takes(const std::string& name) const {
    return !name.empty() && used.contains(name) && !defined.contains(name);
  }
};

void find_known_axes(const Primitive& primitive, Manifest& manifest) {
  const UsedNames names(manifest.root);
  for (const Axis* axis : primitive.axes) {
    if (axis->reach == Axis::Reach::ordinary) continue;
    if (names.takes(axis->port)) manifest.needed_axes.push_back(axis->name);
    if (!names.takes(axis->port) && !manifest.domain.supports.contains(axis->name) &&
        std::ranges::none_of(axis->variable_names,
                             [&](const auto& name) { return names.takes(name); }))
      manifest.domain.unknown_axes.push_back(axis->name);
  }
}

void check_passes(const Node& root, const Node& passes) {
  for (const Node* pass : passes.items()) {
    if (pass->find("repeat") != nullptr) {
      pass->allow_keys({"repeat", "index", "passes", "swap", "when"});
      check_passes(root, pass->at("passes"));
      require_nothing_hidden(root, *pass);
      continue;
    }
    if (is_transfer(*pass)) {
      check_transfer(*pass);
      continue;
    }
    pass->allow_keys({"shader", "name", "entry", "groups", "indirect", "bindings", "push",
                      "constants", "defines", "clear", "when", "repeat", "fill", "copy", "barrier",
                      "subgroup", "prelude", "replace"});
    if (pass->find("clear") == nullptr) pass->at("shader");
    if (pass->find("shader") != nullptr &&
        (pass->find("groups") == nullptr) == (pass->find("indirect") == nullptr)) {
      pass->fail("a pass needs either 'groups' or 'indirect'");
    }
  }
}

Parameter read_parameter(const Node& node, const Primitive& primitive) {
  Parameter parameter{parameter_name(node.key), 0, word_max};
  const bool is_shape = parameter.name == "workgroup" || parameter.name == "items";
  const Axis* axis = find_axis(parameter.name);
  const bool may_shadow =
      axis != nullptr && axis->can_be_shadowed && !primitive.defaults.contains(axis->name);
  if ((axis != nullptr && !is_shape && !may_shadow) || parameter.name == "stable")
    node.fail(in_quotes(node.key) + " is an axis, so it cannot be a parameter");
  for (const Node* item : node.items()) parameter.candidates.push_back(item->number(0, word_max));
  if (parameter.candidates.empty()) node.fail("a parameter needs at least one value");
  return parameter;
}

void read_supports(const Node& supports, const Primitive& primitive, Manifest& manifest) {
  Names axes{"type", "subgroup", "n"};
  for (const Axis* axis : primitive.axes) {
    if (axis != &type_axis()) axes.push_back(axis->name);
  }
  supports.allow_keys(axes);
  for (const Node& axis : supports.members()) {
    if (axis.items().empty()) axis.fail("the list is empty");
    for (const Node* value : axis.items()) {
      if (normal_name(axis.key) == "n") {
        manifest.domain.supports["n"].push_back(std::to_string(value->number(0, word_max)));
      } else if (const Axis& known = *find_axis(normal_name(axis.key)); known.can_be_shadowed) {
        const std::string& text = value->text();
        if (known.names_table != nullptr && known.names_table(text))
          value->fail("'supports' cannot name a file");
        std::ranges::move(at_place(value->place(), [&] { return known.values_of(text); }),
                          std::back_inserter(manifest.domain.supports[known.name]));
        if (has(manifest.domain.supports[known.name], "auto"))
          value->fail("'supports' cannot have auto");
      } else if (normal_name(axis.key) != "subgroup") {
        const std::string text = normal_name(value->text());
        at_place(value->place() + ": supports", [&] { return known.values_of(text); });
        manifest.domain.supports[known.name].push_back(text);
      } else if (!has(subgroup_sizes,
                      manifest.subgroups.emplace_back(value->number(1, word_max)))) {
        value->fail("a subgroup size is 1, 4, 8, 16, 32, 64 or 128");
      }
    }
  }
}

template <class Choices>
std::size_t choice_at(const Node& root, const char* key, const Choices& choices) {
  const Node* node = root.find(key);
  if (node == nullptr) return 0;
  const std::string& text = node->text();
  return at_place(node->place(), [&] {
    return enum_named<std::size_t>(fmt::format("rule for {}", key), text, choices);
  });
}

Leeway contract_in(const Node& root) {
  const bool takes_any_tie = choice_at(root, "ties", Names{"first", "any"}) == 1;
  const bool is_stable = flag_at(root, "stable", true);
  return {.is_stable = is_stable && !takes_any_tie,
          .takes_any_tie = takes_any_tie,
          .non_finite = NonFiniteSums::not_finite,
          .floats = static_cast<FloatRules>(choice_at(root, "floats", float_rules_names)),
          .rounds_bins = true,
          .closes_last_bin = choice_at(root, "last_bin", Names{"open", "closed"}) == 1,
          .takes_any_order = !is_stable};
}

Names item_range_in(const Node& root) {
  const Node* range = root.find("domain");
  if (range == nullptr) return {};
  if (range->items().size() != 2)
    range->fail(R"('domain' is the lowest item and the highest, as in [0, "2^30 / n"])");
  return range->texts();
}

bool has_wgsl(const Node& node) {
  return (normal_name(node.key) == "shader" && is_wgsl(node.scalar)) ||
         std::ranges::any_of(node.children, has_wgsl);
}

}  // namespace

Manifest::Manifest(const std::string& path) : root(read_document(path)) {
  root.allow_keys({"primitive", "name",      "params",     "variables", "constraints", "supports",
                   "stable",    "sum_depth", "in_place",   "include",   "buffers",     "clear",
                   "passes",    "defines",   "persistent", "before",    "after",       "outputs",
                   "ties",      "floats",    "domain",     "last_bin",  "robust"});
  const std::string& name = root.at("primitive").text();
  const auto primitive =
      at_place(root.at("primitive").place(), [&] { return primitive_or_chain(name); });
  check_passes(root, root.at("passes"));
  for (const char* untimed : {"before", "after"}) {
    for (const Node* step : items_at(root, untimed)) check_transfer(*step);
  }
  leeway = contract_in(root);
  is_robust = flag_at(root, "robust", has_wgsl(root.at("passes")));
  const auto binds = [&](const std::string& buffer) {
    return std::ranges::any_of(std::array{"passes", "before", "after"}, [&](const char* key) {
      return root.find(key) != nullptr && mentions(root.at(key), buffer);
    });
  };
  domain = {.primitive = primitive->name,
            .takes_count = binds("count"),
            .limits_count = root.find("constraints") != nullptr &&
                            UsedNames(root.at("constraints")).used.contains("count"),
            .keeps_state = root.find("persistent") != nullptr,
            .needs_finite_input = leeway.floats == FloatRules::finite,
            .item_range = item_range_in(root),
            .may_be_slow = true};
  for (const Node& node : members_at(root, "params")) {
    const Parameter& parameter =
        algorithms_.front().parameters.emplace_back(read_parameter(node, *primitive));
    const Axis* axis = find_axis(parameter.name);
    if (axis != nullptr && axis->can_be_shadowed) domain.shadowed_axes.push_back(axis->name);
  }
  if (const Node* supports = root.find("supports")) read_supports(*supports, *primitive, *this);
  for (const Axis* axis : primitive->axes) {
    // The buffer may be the manifest's own, or an output of a last stage that lacks the axis.
    const auto binds_port = [&](const std::string& buffer) {
      return binds(buffer) && !declares(root, buffer) &&
             (!is_opt_in(*primitive, *axis) || primitive->parts().back()->has_axis(axis->name));
    };
    if (axis->implied_by_bindings != nullptr)
      domain.supports.emplace(axis->name, Names{axis->implied_by_bindings(binds_port)});
    if (!domain.supports.contains(axis->name) && axis->implied_value == nullptr)
      domain.open_axes.push_back(axis->name);
  }
  find_known_axes(*primitive, *this);
}

}  // namespace gpuprim
