#include "experiment/expand.hpp"

#include <ranges>
#include <set>

#include "base/errors.hpp"
#include "experiment/applicability.hpp"
#include "experiment/axes.hpp"
#include "experiment/inputs.hpp"
#include "os/files.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

/// One primitive with the values of everything that applies to it.
struct Product {
  std::shared_ptr<const Primitive> primitive;
  Sweeps sweeps;
  /// The axes that were given for this experiment or on the command line, not by a default.
  std::set<std::string> stated;
  /// The algorithms that are among the sweeps only because `all` was asked for.
  Names implied_algorithms;

  double size() const {
    double cases = 1;
    for (const auto& sweep : sweeps) cases *= static_cast<double>(sweep.second.values.size());
    return cases;
  }
};

Product product_for(const std::string& primitive_name, const Sweeps& stated, const Sweeps& given,
                    const ExperimentSet& set) {
  Product product{.primitive = primitive_or_chain(primitive_name)};
  const Primitive& primitive = *product.primitive;
  for (const auto& [name, sweep] : given) {
    if (!applies(name, primitive, given, set)) continue;
    product.sweeps[name] = narrowed(name, sweep, primitive, given, set);
    if (stated.contains(name)) product.stated.insert(name);
    if (name != "algorithm") continue;
    std::ranges::copy_if(
        product.sweeps[name].values, std::back_inserter(product.implied_algorithms),
        [&asked = sweep.values](const std::string& value) { return !has(asked, value); });
  }
  return product;
}

std::vector<Product> products_of(const ExperimentSet& set) {
  std::vector<Product> products;
  std::set<std::string> every_primitive;
  Sweeps everything = set.defaults;
  double cases = 0;
  for (const Experiment& experiment : set.experiments) {
    Sweeps stated = set.overrides;
    stated.insert(experiment.sweeps.begin(), experiment.sweeps.end());
    Sweeps given = stated;
    given.insert(set.defaults.begin(), set.defaults.end());
    require_used(experiment.sweeps, experiment.primitives, given, set);
    for (const std::string& name : experiment.primitives) {
      products.push_back(product_for(name, stated, given, set));
      cases += products.back().size();
      if (cases > most_cases) {
        throw InputError("the axes make at least {:.0f} cases, over the limit of {}", cases,
                         most_cases);
      }
    }
    every_primitive.insert(experiment.primitives.begin(), experiment.primitives.end());
    everything.insert(given.begin(), given.end());
  }
  require_used(set.defaults, names_from(every_primitive), everything, set);
  require_used(set.overrides, names_from(every_primitive), everything, set);
  return products;
}

/// Drops what means nothing for this case, so that such cases become one.
void drop_idle_values(Case& subject) {
  const Primitive& primitive = *subject.primitive;
  Names used{"backend"};
  for (const Algorithm& algorithm : subject.source->algorithms(primitive)) {
    used.insert(used.end(), {"kernel", "subgroup", algorithm.name.empty() ? "" : "algorithm"});
    if (!algorithm.name.empty() &&
        subject.chosen("algorithm").value_or(algorithm.name) != algorithm.name)
      continue;
    for (const Parameter& parameter : algorithm.parameters) used.push_back(parameter.name);
  }
  if (!has(used, "kernel")) subject.paths.erase("kernel");
  std::erase_if(subject.values, [&](const auto& entry) {
    const Axis* axis = find_axis(entry.first);
    const bool is_parameter = axis == nullptr || axis->scope == Axis::Scope::implementation ||
                              (axis->can_be_shadowed && !primitive.has_axis(axis->name));
    return is_parameter && !has(used, entry.first);
  });
}

/// `all` stands for the algorithms that take the case's layout.
bool is_idle_algorithm(const Case& subject, const Product& product) {
  const std::string algorithm = subject.chosen("algorithm").value_or("");
  return has(product.implied_algorithms, algorithm) &&
         !subject.primitive->algorithm(algorithm).serves(subject);
}

/// Where a manifest does not support an axis's default, its first value stands in. An axis whose
/// default follows the items' type takes that type if it can.
void add_supported_defaults(Case& subject, const Domain& domain) {
  for (const bool follows_type : {false, true}) {
    for (const auto& [axis, values] : domain.supports) {
      const Axis* known = find_axis(axis);
      if ((known != nullptr && known->implied_value != nullptr) != follows_type ||
          has(values, subject.primitive->default_value(axis)))
        continue;
      const bool takes_type =
          follows_type && subject.has("type") && has(values, subject.values.at("type"));
      subject.values.emplace(axis, takes_type ? subject.values.at("type") : values.front());
    }
  }
}

void add_defaults(Case& subject) {
  const Primitive& primitive = *subject.primitive;
  for (const Axis& axis : all_axes()) {
    const bool has_axis = axis.scope != Axis::Scope::meaning || primitive.has_axis(axis.name) ||
                          primitive.defaults.contains(axis.name);
    const std::string value = primitive.default_value(axis.name);
    if (has_axis && !value.empty()) subject.values.emplace(axis.name, value);
  }
}

/// The case at `index` of the product. `n` varies slowest, since a new n needs a new input.
Case case_at(const Product& product, std::size_t index) {
  Case subject{.primitive = product.primitive};
  const auto take = [&](const std::string& name, const Sweep& sweep) {
    const std::string& value = sweep.values[index % sweep.values.size()];
    index /= sweep.values.size();
    subject.values[name] = value;
    const Axis* axis = find_axis(name);
    if (axis != nullptr && axis->kind == Axis::Kind::path && value != axis->default_value &&
        (axis->names_table == nullptr || axis->names_table(value))) {
      subject.paths[name] = beside(sweep.origin, value);
    }
  };
  for (const auto& [name, sweep] : std::views::reverse(product.sweeps)) {
    if (name != "n") take(name, sweep);
  }
  if (product.sweeps.contains("n")) take("n", product.sweeps.at("n"));
  return subject;
}

}  // namespace

std::vector<Case> expand(const ExperimentSet& set) {
  std::vector<Case> cases;
  std::set<std::string> ids;
  InputFiles files(*set.input_copies);
  for (const Product& product : products_of(set)) {
    for (std::size_t index = 0; index < static_cast<std::size_t>(product.size()); ++index) {
      Case subject = case_at(product, index);
      subject.source = set.sources->of(subject);
      // CUB beside a manifest runs on the axes that the manifest takes.
      const Domain& named =
          set.sources->at(subject.paths.contains("kernel") ? subject.paths.at("kernel") : "")
              ->domain;
      for (const std::string& name : subject.source->domain.shadowed_axes)
        subject.paths.erase(name);
      files.adopt(subject, product.stated, named);
      add_supported_defaults(subject, named);
      add_defaults(subject);
      if (subject.primitive->settle) subject.primitive->settle(subject);
      if (subject.has("input")) files.finish(subject);
      drop_idle_values(subject);
      if (is_idle_algorithm(subject, product)) continue;
      if (ids.insert(case_id(subject)).second) cases.push_back(std::move(subject));
    }
  }
  return cases;
}

}  // namespace gpuprim
