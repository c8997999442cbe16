#include "primitives/primitive.hpp"

namespace gpuprim {

Names Primitive::algorithm_names() const {
  Names names;
  for (const Algorithm& each : algorithms) names.push_back(each.name);
  return names;
}

const Algorithm& Primitive::algorithm(const std::string& algorithm_name) const {
  const std::string known = choose_name("algorithm", algorithm_name, algorithm_names());
  return *std::ranges::find(algorithms, known, &Algorithm::name);
}

std::vector<TuningParameter> tile_parameters(std::vector<std::uint32_t> items,
                                             const std::vector<TuningParameter>& others) {
  std::vector<TuningParameter> all{{"workgroup", 1, 4096, {64, 128, 256, 384, 512, 1024}},
                                   {"items", 1, 128, std::move(items)}};
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

std::uint32_t setting(PlanBuilder& builder, const Tuning& tuning, const std::string& name,
                      bool applies) {
  const std::uint32_t value = applies ? tuning.at(name) : 0;
  builder.plan().params[name] = std::to_string(value);
  return value;
}

std::vector<Port> one_output_per_item(const Case& subject) {
  return {{"output", subject.type(), subject.n()}};
}

}  // namespace gpuprim
