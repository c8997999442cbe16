// The classic radix sort, with three dispatches in each pass. No workgroup waits for another, so it
// runs on any device and with emulated subgroups.
#include <fmt/core.h>

#include "primitives/sort/plans.hpp"

namespace gpuprim {

void plan_count_scan_scatter(PlanBuilder& builder, const Sort& problem, const Shape& shape,
                             Digits settings) {
  SortSteps sort(builder, problem, shape, settings.digit_bits);
  const Constants scatter = sort.scatter_constants({.stages_while_ranking = !sort.has_values()});
  const std::uint64_t tiles = ceil_div(builder.capacity(), sort.shape().tile());
  sort.share("global_histogram",
             builder.add_buffer("totals", BufferRole::scratch, std::uint64_t{4} * sort.radix()));
  sort.share("counts", builder.add_buffer("counts", BufferRole::scratch, 4 * tiles * sort.radix()));
  sort.share("row_length", static_cast<std::uint32_t>(tiles));
  for (std::uint32_t pass = 0; pass < sort.passes(); ++pass) {
    sort.add_pass_step("count", sort.kernel("count_scan_scatter/count"), pass);
    builder.dispatch_fixed(fmt::format("scan {}", pass), sort.kernel("count_scan_scatter/scan"),
                           sort.radix(), sort.arguments());
    sort.add_pass_step("scatter", sort.kernel("count_scan_scatter/scatter", scatter), pass);
  }
  sort.add_bucket_offsets();
}

}  // namespace gpuprim
