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

std::vector<Algorithm> whole_input_algorithms() {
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

}  // namespace

std::vector<Algorithm> radix_sort_algorithms() {
  std::vector<Algorithm> algorithms = whole_input_algorithms();
  const Parameter groups{"groups", 1, 1 << 20, {1024, 4096}};
  algorithms.push_back({"merge",
                        tile_parameters({4, 7, 8, 11, 15, 16, 19}, {groups}),
                        plan_merge,
                        {{{"groups", "3"}}},
                        {"row", "segments"}});
  algorithms.push_back(
      {"row-onesweep",
       sort_parameters(ticket_parameters({look_back_depth(), {"atomic_ranks", 0, 1, {0, 1}}})),
       plan_row_onesweep,
       {},
       {"row"}});
  return algorithms;
}

std::vector<Algorithm> argsort_algorithms() {
  std::vector<Algorithm> algorithms = radix_sort_algorithms();
  // Atomic ranks are for keys alone.
  std::erase_if(algorithms.front().stresses,
                [](const Params& stress) { return stress.contains("misrank"); });
  return algorithms;
}

std::vector<Params> radix_sort_rare_paths() {
  const auto u32_keys = [](Params settings) {
    settings.insert({{"algorithm", "onesweep"}, {"type", "u32"}, {"values", "none"}});
    settings.insert({{"order", "ascending"}, {"bits", ""}, {"distribution", "uniform"}});
    return settings;
  };
  // clang-format off
  return {
      // Segments long enough that some subgroups of the local sort own none of their keys.
      u32_keys({{"n", "1000000"}, {"workgroup", "128"}, {"items", "4"}, {"finish_items", "3"},
                {"misjudge", "1"}}),
      // The seed gives a key whose top digit is all ones, as the padding's is. The wrong ranks then
      // put it among the padding, more than a workgroup's width from where it belongs.
      u32_keys({{"n", "1"}, {"seed", "423"}, {"workgroup", "64"}, {"items", "16"},
                {"atomic_ranks", "1"}, {"misrank", "1"}})};
  // clang-format on
}

std::vector<Params> bucket_sort_rare_paths() {
  // The workgroup does not divide the radix, so some threads have no digit in their last turn.
  return {{{"algorithm", "onesweep"}, {"workgroup", "96"}, {"items", "4"}},
          {{"algorithm", "counting"}, {"values", "none"}, {"buckets", "200"}}};
}

std::vector<Algorithm> bucket_sort_algorithms() {
  std::vector<Algorithm> algorithms = whole_input_algorithms();
  algorithms.front().stresses.pop_back();  // A bucket sort never takes the top-digit route.
  algorithms.push_back({"counting", sort_parameters(lookback_parameters({look_back_depth()})),
                        with_steps(plan_counting), lookback_stresses()});
  return algorithms;
}

}  // namespace gpuprim
