#include "primitives/common/hierarchical_scan.hpp"

#include <fmt/core.h>

#include "primitives/common/arithmetic.hpp"

namespace gpuprim {

std::size_t add_hierarchical_scan(PlanBuilder& builder, const Shape& shape, HierarchicalScan scan) {
  require_shrinking_tile(shape);
  const Constants for_totals = without_conversions(scan.constants);
  // Narrow results could not hold what is added back to, so such a scan reads its items twice.
  const bool scans_last = for_totals != scan.constants;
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
    Constants constants = depth == 0 ? scan.constants : for_totals;
    constants["INCLUSIVE"] = depth == 0 && scan.inclusive ? 1 : 0;
    if (depth == 0 && scans_last && tiles > 1) constants["TOTALS_ONLY"] = 1;
    builder.dispatch(fmt::format("{}scan tiles {}", scan.prefix, depth),
                     shape.kernel("scan/tiles.comp", constants), level.extent,
                     {{"source", level.source}, {"target", level.target}, {"totals", totals}});
    if (tiles > 1)
      levels.push_back({{shape.tile(), level.extent.divisor * shape.tile()}, totals, totals});
  }
  scan.constants.insert({{"INCLUSIVE", scan.inclusive}, {"HAS_PREFIXES", 1}});
  for (std::size_t depth = levels.size() - 1; depth-- > 0;) {
    NamedArguments arguments{{"target", levels[depth].target},
                             {"prefixes", levels[depth + 1].target}};
    const bool scans = depth == 0 && scans_last;
    if (scans) arguments.emplace_back("source", scan.source);
    builder.dispatch(fmt::format("{}add back {}", scan.prefix, depth),
                     scans ? shape.kernel("scan/tiles.comp", scan.constants)
                           : shape.kernel("scan/add_back.comp", for_totals),
                     levels[depth].extent, arguments);
  }
  return levels.size();
}

}  // namespace gpuprim
