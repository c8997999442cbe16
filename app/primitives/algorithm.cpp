#include "primitives/algorithm.hpp"

#include "primitives/axis.hpp"

namespace gpuprim {

bool Algorithm::serves(const Case& subject) const {
  return has(layouts, layout_of(subject)) && (is_for == nullptr || is_for(subject));
}

bool Algorithm::has_parameter(const std::string& parameter) const {
  return std::ranges::find(parameters, parameter, &Parameter::name) != parameters.end();
}

std::vector<Parameter> tile_parameters(std::vector<std::uint32_t> items) {
  return {{"workgroup", 1, 4096, {64, 128, 256, 384, 512, 1024}},
          {"items", 1, 128, std::move(items)}};
}

Algorithm with_small_limit(Algorithm algorithm) {
  algorithm.parameters.push_back({"small_limit", 0, 1 << 30});
  return algorithm;
}

}  // namespace gpuprim
