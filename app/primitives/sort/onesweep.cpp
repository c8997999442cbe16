// Onesweep: one histogram of all digits, then one scatter for each pass.
#include "base/errors.hpp"
#include "primitives/common/lookback.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {

Constants chained_scan_constants(const SortSteps& sort, const Tuning& tuning) {
  Constants constants = lookback_constants(sort.builder(), sort.shape(), tuning);
  constants["LOOK_BACK_DEPTH"] = tuning.at("window");
  constants.merge(sort_layout::gather_macros(tuning.at("window")));
  return constants;
}

sort_layout::StateBlock states_for(const SortSteps& sort, const Constants& constants) {
  if (constants.at("GATHER") == 0) return sort_layout::look_back_states(sort.shape().tile());
  return sort_layout::gather_states(sort.shape().tile(), sort.passes(),
                                    static_cast<std::uint32_t>(constants.at("LOOK_BACK_DEPTH")));
}

void plan_onesweep(SortSteps& sort, const Tuning& tuning) {
  PlanBuilder& builder = sort.builder();
  Constants scatter = chained_scan_constants(sort, tuning);
  // Atomic ranks are checked by the order of the keys. That cannot show a swap of two keys that
  // tie, which would matter if they had values or differed in bits that are not sorted.
  const bool can_check_ranks = !sort.has_values() && sort.problem().is_on_whole_keys;
  const std::uint32_t atomic_ranks = setting(builder, tuning, "atomic_ranks", can_check_ranks);
  sort.define("ATOMIC_RANKS", atomic_ranks);
  sort.define("MISRANK", setting(builder, tuning, "misrank", atomic_ranks == 1));
  const std::uint32_t late_rounds = tuning.at("late_stage");
  scatter.merge(
      sort.scatter_constants({.stages_while_ranking = !sort.has_values() && late_rounds == 0,
                              .aligned_runs = setting(builder, tuning, "aligned_runs",
                                                      sort.has_values() && sort.rounds() == 0) == 1,
                              .rounds = late_rounds}));

  const bool top_digits = setting(builder, tuning, "finish_items", can_take_top_digits(sort)) != 0;
  setting(builder, tuning, "finish_workgroup", top_digits);
  setting(builder, tuning, "misjudge", top_digits);
  if (top_digits) {
    plan_top_digits(sort, tuning, scatter);
    return;
  }
  sort.add_histogram(states_for(sort, scatter));
  for (std::uint32_t pass = 0; pass < sort.passes(); ++pass) {
    sort.add_pass_step("scatter", sort.kernel("onesweep/scatter", scatter), pass);
  }
  sort.add_bucket_offsets();
}

void plan_row_onesweep(PlanBuilder& builder, const Case& subject, Shape shape, Tuning tuning) {
  // Each row has tables of its own, of about 25 KiB.
  constexpr std::uint64_t shortest_row = 1024;
  const Sort sort = subject;
  const std::uint64_t row = sort.segments.row;
  if (row < shortest_row)
    throw Unsupported("row-onesweep needs rows of at least {} items", shortest_row);
  if (!subject.chosen("items")) {
    shape.items = ceil_div(row, ceil_div(row, shape.tile()) * shape.workgroup);
    builder.plan().params["items"] = std::to_string(shape.items);
  }
  const std::uint64_t key_bytes = row * bytes_of(sort.key_type);
  const std::uint64_t value_bytes = sort.value_type ? row * bytes_of(*sort.value_type) : 0;
  builder.begin_rows(row, {{"input", key_bytes},
                           {"output", sort.gives_indices ? value_bytes : key_bytes},
                           {"input_values", value_bytes},
                           {"values", value_bytes}});
  // These belong to onesweep's other routes, and are no parameters of this algorithm.
  const Names unused{"finish_items", "finish_workgroup", "misjudge",  "misrank",
                     "aligned_runs", "gather",           "late_stage"};
  for (const std::string& name : unused) tuning[name] = 0;
  SortSteps steps(builder, sort, shape, tuning.at("digit_bits"));
  plan_onesweep(steps, tuning);
  for (const std::string& name : unused) builder.plan().params.erase(name);
  builder.end_rows();
}

}  // namespace gpuprim
