#include "primitives/algorithm.hpp"

#include "primitives/axis.hpp"

namespace gpuprim {

bool Algorithm::serves(const Case& subject) const { return has(layouts, layout_of(subject)); }

std::vector<Parameter> tile_parameters(std::vector<std::uint32_t> items,
                                       const std::vector<Parameter>& others) {
  std::vector<Parameter> all{{"workgroup", 1, 4096, {64, 128, 256, 384, 512, 1024}},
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

}  // namespace gpuprim
