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

SegmentAccess add_windows(PlanBuilder& builder, const Segments& segments, const Shape& shape,
                          std::uint32_t window, const Tuning& tuning) {
  SegmentAccess access = segment_access(builder, segments);
  const std::uint32_t partitioned = setting(builder, tuning, "partition", segments.has_offsets);
  access.constants["PARTITIONED"] = partitioned;
  if (partitioned == 0) return access;
  const std::uint64_t edges = ceil_div(builder.capacity(), window) + 1;
  access.arguments.emplace_back(
      "first_segments", builder.add_buffer("first segments", BufferRole::scratch, 4 * edges));
  Constants constants = access.constants;
  constants["WINDOW"] = window;
  builder.dispatch_fixed("partition", shape.kernel("segments/partition.comp", constants),
                         ceil_div(edges, shape.subgroups()), access.arguments);
  return access;
}

}  // namespace gpuprim
