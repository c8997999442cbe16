#include "primitives/sort/algorithms.hpp"

#include "primitives/common/lookback.hpp"
#include "primitives/sort/layout.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

/// kernels/sort/top_digits/segments.glsl has one bit of a word for each of a thread's items.
constexpr std::uint32_t most_local_sort_items = 31;

auto with_steps(void (*plan)(SortSteps&, const Tuning&)) {
  return
      [plan](PlanBuilder& builder, const Case& subject, const Shape& shape, const Tuning& tuning) {
        SortSteps sort(builder, subject, shape, tuning.at("digit_bits"));
        sort.demands_top_digits = subject.chosen("finish_items") && !subject.chosen("digit_bits");
        plan(sort, tuning);
      };
}

std::vector<Parameter> sort_parameters(std::vector<Parameter> others = {}) {
  // A 32-bit mask has a bit for each pass, so a 64-bit key needs digits of at least 2 bits.
  others.push_back({"digit_bits", 2, 8, {}});
  return tile_parameters({4, 6, 8, 12, 15, 19, 23, 30, 37, 42}, others);
}

Parameter look_back_depth() { return {"window", 1, sort_layout::deepest_look_back, {4, 16}}; }

}  // namespace

std::vector<Algorithm> radix_sort_algorithms() {
  std::vector<Params> stresses = lookback_stresses();
  stresses.push_back({{"atomic_ranks", "1"}, {"misrank", "1"}, {"values", "none"}, {"bits", ""}});
  stresses.push_back({{"finish_items", "3"}, {"misjudge", "1"}, {"bits", ""}});
  return {{"onesweep",
           sort_parameters(lookback_parameters({look_back_depth(),
                                                {"atomic_ranks", 0, 1, {0, 1}},
                                                {"aligned_runs", 0, 1, {0, 1}},
                                                {"finish_items", 0, most_local_sort_items, {0, 11}},
                                                {"finish_workgroup", 0, 1024, {256, 512}},
                                                fault_hook("misrank", 1),
                                                fault_hook("misjudge", 1)})),
           with_steps(plan_onesweep), stresses},
          {"count-scan-scatter", sort_parameters(), with_steps(plan_count_scan_scatter)}};
}

std::vector<Algorithm> bucket_sort_algorithms() {
  std::vector<Algorithm> algorithms = radix_sort_algorithms();
  algorithms.front().stresses.pop_back();  // A bucket sort never takes the top-digit route.
  algorithms.push_back({"counting", sort_parameters(lookback_parameters({look_back_depth()})),
                        with_steps(plan_counting), lookback_stresses()});
  return algorithms;
}

}  // namespace gpuprim
