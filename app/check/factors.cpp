#include "check/factors.hpp"

#include "manifest/manifest.hpp"
#include "manifest/scope.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

Factor each_of(const std::string& axis, const Names& values) {
  Factor factor;
  for (const std::string& value : values) factor.push_back({{axis, value}});
  return factor;
}

Factor algorithm_factor(const Primitive& primitive, const Case& base) {
  Factor factor;
  for (const Algorithm& algorithm : primitive.algorithms) {
    if (!algorithm.serves(base) || algorithm.most_items != 0) continue;
    factor.push_back({{"algorithm", algorithm.name}});
    for (Level stress : algorithm.stresses) {
      stress["algorithm"] = algorithm.name;
      factor.push_back(stress);
    }
  }
  return factor;
}

Names edge_values_of(const Axis& axis, const Primitive& primitive) {
  if (primitive.choices.contains(axis.name)) return primitive.choices.at(axis.name);
  return axis.edge_values.empty() ? axis.choices : axis.edge_values;
}

/// Its ordinary axes, and any that one of the case's axes unlocks.
std::vector<const Axis*> varied_axes(const Primitive& primitive, const Case& base) {
  std::vector<const Axis*> axes = primitive.axes;
  std::erase_if(axes, [](const Axis* axis) { return axis->reach != Axis::Reach::ordinary; });
  for (const auto& [name, key] : primitive.unlocked_by) {
    if (base.has_axis(key)) axes.push_back(find_axis(name));
  }
  return axes;
}

std::vector<Factor> built_in_factors(const Case& base, const Device& device, bool full) {
  const Primitive primitive = primitive_or_chain(base.primitive);
  Names subgroups{"auto", "4", "128"};
  if (full) subgroups = {"auto", "1", "4", "8", "16", "32", "64", "128"};
  for (const std::uint32_t size : device.subgroup.pinnable)
    subgroups.push_back(std::to_string(size));
  std::erase(subgroups, std::to_string(device.subgroup.measured));
  const std::string narrow = std::to_string(std::max(device.subgroup.measured, 16U));
  // `n` here picks the size class whose tuned shape is tried.
  std::vector<Factor> factors{algorithm_factor(primitive, base),
                              each_of("subgroup", subgroups),
                              {{{"n", "100000000"}},
                               {{"n", "10000"}, {"items", "4"}},
                               {{"n", "10000"}, {"workgroup", narrow}, {"items", "3"}}},
                              each_of("count", {"", "10000"})};
  for (const Axis* axis : varied_axes(primitive, base)) {
    const Names values = edge_values_of(*axis, primitive);
    if (!values.empty()) factors.push_back(each_of(axis->name, values));
  }
  return factors;
}

enum class OpenAxes : std::uint8_t { at_defaults, varied };

/// An axis that `supports` does not mention is open. Several sizes stand by, in case the manifest's
/// constraints refuse some.
std::vector<Factor> manifest_factors(const Case& base, OpenAxes open_axes) {
  const Manifest manifest = manifest_of(base);
  std::vector<Factor> factors{each_of("n", {"1", "65536"})};
  if (manifest.reads_count) factors.push_back(each_of("count", {"", "1"}));
  for (const auto& [axis, values] : manifest.supports) {
    if (axis != "n") factors.push_back(each_of(axis, values));
  }
  if (manifest.subgroups.size() > 1) {
    Factor& sizes = factors.emplace_back();
    for (const std::uint32_t size : manifest.subgroups)
      sizes.push_back({{"subgroup", std::to_string(size)}});
  }
  const Primitive primitive = primitive_or_chain(manifest.primitive);
  for (const Axis* axis : varied_axes(primitive, base)) {
    Names values = edge_values_of(*axis, primitive);
    values.insert(values.end(), axis->manifest_edge_values.begin(),
                  axis->manifest_edge_values.end());
    if (open_axes == OpenAxes::varied && !values.empty() && !manifest.supports.contains(axis->name))
      factors.push_back(each_of(axis->name, values));
  }
  for (const Parameter& parameter : manifest.parameters) {
    Factor& factor = factors.emplace_back();
    for (const std::uint32_t value : parameter.candidates)
      factor.push_back({{parameter.name, std::to_string(value)}});
  }
  return factors;
}

/// A constraint often names the length at which a shader reaches its limit.
Names numbers_in_constraints(const Manifest& manifest) {
  constexpr std::size_t most_digits = 5;
  Names numbers;
  for (const Node* constraint : items_at(manifest.root, "constraints")) {
    std::string text = constraint->text();
    std::ranges::replace_if(text, [](char letter) { return letter < '0' || letter > '9'; }, ' ');
    for (const std::string& word : split(text, ' ')) {
      if (!word.empty() && word.size() <= most_digits && word[0] != '0')
        add_distinct(numbers, word);
    }
  }
  return numbers;
}

Names lengths_to_try(const Manifest& manifest, const Axis& axis) {
  if (manifest.supports.contains(axis.name)) return manifest.supports.at(axis.name);
  Names lengths = axis.edge_values;
  for (const Names& more : {axis.manifest_edge_values, numbers_in_constraints(manifest)}) {
    for (const std::string& length : more) add_distinct(lengths, length);
  }
  return lengths;
}

}  // namespace

/// A manifest's first set is what it declares, so that the ids of those cases do not depend on the
/// edge values of the open axes.
std::vector<std::vector<Factor>> factor_sets(const Case& base, const Device& device, bool full) {
  if (!uses_manifest(base)) return {built_in_factors(base, device, full)};
  return {manifest_factors(base, OpenAxes::at_defaults), manifest_factors(base, OpenAxes::varied)};
}

std::vector<std::vector<Factor>> small_algorithm_factors(const Case& base, const Device& device,
                                                         bool full) {
  std::vector<std::vector<Factor>> sets;
  if (uses_manifest(base) || base.chosen("algorithm")) return sets;
  const Primitive primitive = primitive_or_chain(base.primitive);
  for (const Algorithm& algorithm : primitive.algorithms) {
    if (!algorithm.serves(base) || algorithm.most_items == 0) continue;
    sets.push_back(built_in_factors(base, device, full));
    sets.back().front() = each_of("algorithm", {algorithm.name});
  }
  return sets;
}

std::vector<const Axis*> open_variants(const Case& base) {
  std::vector<const Axis*> open;
  for (const Axis* axis : primitive_or_chain(base.primitive).axes) {
    if (axis->reach == Axis::Reach::ordinary || base.has(axis->name)) continue;
    if (axis->reach == Axis::Reach::layout && !layout_of(base).empty()) continue;
    if (!uses_manifest(base) || has(manifest_of(base).known_axes, axis->name)) open.push_back(axis);
  }
  return open;
}

std::vector<Factor> variant_factors(Case base, const Axis& variant, const Device& device,
                                    bool full) {
  base.values[variant.name] = variant.edge_values.front();
  std::vector<Factor> factors = factor_sets(base, device, full).back();
  factors.push_back(each_of(variant.name, variant.edge_values));
  return factors;
}

std::vector<Factor> whole_row_factors(const Case& base, const Axis& axis, bool is_fixed) {
  constexpr std::uint64_t rows = 4;
  std::vector<Factor> factors = manifest_factors(base, OpenAxes::varied);
  Factor& sizes = factors.front();
  sizes.clear();
  for (const std::string& length :
       is_fixed ? Names{base.values.at(axis.name)} : lengths_to_try(manifest_of(base), axis)) {
    const std::uint64_t size = rows * std::stoull(length);
    if (size <= largest_whole_rows)
      sizes.push_back({{axis.name, length}, {"n", std::to_string(size)}});
  }
  return sizes.empty() ? std::vector<Factor>() : factors;
}

}  // namespace gpuprim
