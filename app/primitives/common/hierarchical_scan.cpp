#include "primitives/common/hierarchical_scan.hpp"

#include <fmt/core.h>

#include "primitives/common/arithmetic.hpp"

namespace gpuprim {

std::size_t add_hierarchical_scan(PlanBuilder& builder, const Shape& shape, HierarchicalScan scan) {
  require_shrinking_tile(shape);
  const Kernel add_back = shape.kernel("scan/add_back.comp", scan.constants);
  struct Tier {
    Extent extent;
    Slice source;
    Slice target;
  };
  std::vector<Tier> levels{{{shape.tile(), scan.divisor}, scan.source, scan.target}};
  for (std::size_t depth = 0; depth < levels.size(); ++depth) {
    const Tier level = levels[depth];
    const std::uint64_t tiles =
        ceil_div(ceil_div(builder.capacity(), level.extent.divisor), shape.tile());
    const Slice totals =
        builder.add_buffer(fmt::format("{}totals {}", scan.prefix, depth), BufferRole::scratch,
                           tiles * 4 * scan.constants.at("ELEMENT_WORDS"));
    scan.constants["INCLUSIVE"] = depth == 0 && scan.inclusive ? 1 : 0;
    builder.dispatch(fmt::format("{}scan tiles {}", scan.prefix, depth),
                     shape.kernel("scan/tiles.comp", scan.constants), level.extent,
                     {{"source", level.source}, {"target", level.target}, {"totals", totals}});
    if (tiles > 1)
      levels.push_back({{shape.tile(), level.extent.divisor * shape.tile()}, totals, totals});
  }
  for (std::size_t depth = levels.size() - 1; depth-- > 0;) {
    builder.dispatch(fmt::format("{}add back {}", scan.prefix, depth), add_back,
                     levels[depth].extent,
                     {{"target", levels[depth].target}, {"prefixes", levels[depth + 1].target}});
  }
  return levels.size();
}

}  // namespace gpuprim
