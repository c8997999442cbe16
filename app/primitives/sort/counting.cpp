// The counting sort, for keys of one digit. The sorted keys follow from the global histogram, so
// they are filled in rather than moved.
#include "base/errors.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {

void plan_counting(PlanBuilder& builder, const Sort& problem, const Shape& shape,
                   Counting& settings) {
  // With no values there is no scatter.
  if (!problem.value_type) settings.pair_rounds = settings.gather = 0;
  if (!problem.value_type || settings.pair_rounds != 0) settings.stages_late = 0;
  SortSteps sort(builder, problem, shape, settings.digit_bits, settings.pair_rounds);
  Constants scatter = chained_scan_constants(sort, settings);
  if (sort.passes() > 1) {
    throw Unsupported("counting takes at most {} buckets, not {}, with digit_bits={}", sort.radix(),
                      sort.problem().buckets, settings.digit_bits);
  }
  if (!sort.has_values()) {
    if (settings.stall != 0) throw Unsupported("counting without values has no wait to stall");
    sort.add_histogram({});
    builder.dispatch("fill",
                     sort.kernel("counting/fill", sort_layout::fill_memory(sort.radix()).macros),
                     {sort.shape().tile()}, sort.arguments());
    return;
  }
  // Four neighbouring lanes share each word of packed keys.
  if (sort.shape().subgroup < 4)
    throw Unsupported("counting with values needs a subgroup of 4 or more");
  const bool is_staged_late = settings.stages_late == 1;
  const bool has_rounds = sort.rounds() != 0;
  sort.define("LATE_STAGE", is_staged_late ? 1 : 0);
  sort.define("FILLS_KEYS", 1);
  sort.share("packed_keys", builder.add_buffer("packed keys", BufferRole::scratch,
                                               4 * ceil_div(builder.capacity(), 4)));
  scatter.merge(sort.scatter_constants({.stages_while_ranking = !has_rounds && !is_staged_late,
                                        .aligned_runs = !has_rounds,
                                        .fills_keys = true}));
  sort.add_histogram(states_for(sort, scatter));
  sort.add_pass_step("scatter", sort.kernel("counting/scatter", scatter), 0);
}

}  // namespace gpuprim
