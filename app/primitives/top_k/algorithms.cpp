#include "primitives/top_k/algorithms.hpp"

#include "primitives/segments/windows.hpp"
#include "primitives/sort/algorithms.hpp"

namespace gpuprim {
namespace {

Algorithm by_sorting(Algorithm argsort) {
  argsort.plan = [sort = argsort.plan](PlanBuilder& builder, const Case& subject,
                                       const Shape& shape, const Tuning& tuning) {
    const TopK top = subject;
    const Slice output = builder.port("output");
    const Slice order = builder.add_buffer("order", BufferRole::scratch, 4 * builder.capacity());
    builder.redirect("output", order);
    Tuning used = sort(builder, subject, shape, tuning);
    builder.redirect("output", output);

    SegmentAccess access = segment_access(builder, top.segments);
    access.constants.merge(element_constants(top.type));
    const std::uint32_t k = top.segments.is_plain() ? top.places_for(builder.capacity()) : top.k;
    // A thread for each item of a mean segment, but so many that none copies over 256.
    const std::uint64_t segments = std::max<std::uint64_t>(top.segments.count, 1);
    const std::uint64_t taken = std::clamp<std::uint64_t>(
        k, 1,
        top.segments.row != 0 ? top.segments.row : std::max<std::uint64_t>(builder.capacity(), 1));
    const std::uint32_t team =
        std::clamp(ceil_div(builder.capacity(), segments), ceil_div(taken, 256), taken);
    builder.dispatch_fixed("take", plain_kernel("top_k/take.comp", access.constants),
                           ceil_div(segments * team, plain_workgroup),
                           access.with({{"k", k},
                                        {"team", team},
                                        {"source", builder.port("input")},
                                        {"order", order},
                                        {"result", output},
                                        {"result_index", builder.port("values")}}));
    return used;
  };
  // A whole input is one segment.
  if (has(argsort.layouts, "segments") && !has(argsort.layouts, "")) argsort.layouts.emplace_back();
  argsort.stresses.clear();  // They are argsort's, and are checked there.
  return argsort;
}

}  // namespace

Constants entry_constants(const TopK& top) {
  Constants constants = element_constants(top.type);
  constants.insert({{"DESCENDING", top.descending}, {"PARTIAL_KEYS", 0}});
  return constants;
}

std::vector<Algorithm> top_k_algorithms() {
  std::vector<Algorithm> all{with_small_limit(top_k_by_tree()),
                             with_small_limit(top_k_by_threshold()), top_k_by_networks()};
  // For the cases that those leave, the other sorts would be no quicker than these.
  const Names sorts{"onesweep", "count-scan-scatter", "merge", "row-onesweep", "interpolation"};
  for (const Algorithm& sort : argsort_algorithms()) {
    if (has(sorts, sort.name)) all.push_back(by_sorting(sort));
  }
  return all;
}

}  // namespace gpuprim
