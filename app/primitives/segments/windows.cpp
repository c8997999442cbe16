#include "primitives/segments/windows.hpp"

namespace gpuprim {

NamedArguments SegmentAccess::with(NamedArguments more) const {
  more.insert(more.end(), arguments.begin(), arguments.end());
  return more;
}

SegmentAccess segment_access(const PlanBuilder& builder, const Segments& segments) {
  if (segments.has_offsets) {
    return {{{"HAS_OFFSETS", 1}},
            {{"offsets", builder.port("offsets")},
             {"segments", static_cast<std::uint32_t>(segments.count)}}};
  }
  const std::uint32_t whole = std::max<std::uint64_t>(builder.capacity(), 1);
  return {{{"HAS_OFFSETS", 0}}, {{"row", segments.is_plain() ? whole : segments.row}}};
}

}  // namespace gpuprim
