#include "primitives/sort/algorithms.hpp"

#include "primitives/common/lookback.hpp"
#include "primitives/sort/layout.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

/// kernels/sort/top_digits/segments.glsl has one bit of a word for each of a thread's items.
constexpr std::uint32_t most_local_sort_items = 31;
constexpr std::uint32_t most_rounds = 16;

/// The parameters that say how a tile is staged. A profile's go with its tile and its way of
/// storing, so they lapse where the user sets those. Results list them only where they are in use
/// or were set, so that the ids of `check`'s other cases do not depend on them.
void settle_staging(PlanBuilder& builder, const Case& subject, Tuning& tuning, bool fills_keys) {
  const bool has_values = Sort(subject).value_type.has_value();
  const bool has_own_way = subject.chosen("items") ||
                           (has_values && subject.is("aligned_runs", "1")) ||
                           (fills_keys && subject.chosen("late_stage"));
  const auto settle = [&](const std::string& name, bool suits) {
    const bool is_chosen = subject.chosen(name).has_value();
    const bool applies = tuning.contains(name) && suits && (is_chosen || !has_own_way);
    const bool is_listed = tuning.contains(name) && is_chosen;
    tuning[name] = setting(builder, tuning, name, applies);
    if (tuning[name] == 0 && !is_listed) builder.plan().params.erase(name);
  };
  settle("rounds", has_values);
  // `late_stage` is for a stage that holds keys alone, or values alone if the keys are filled in.
  settle("late_stage", fills_keys ? has_values && tuning["rounds"] == 0 : !has_values);
}

auto with_steps(void (*plan)(SortSteps&, const Tuning&)) {
  return [plan](PlanBuilder& builder, const Case& subject, const Shape& shape, Tuning tuning) {
    settle_staging(builder, subject, tuning, plan == plan_counting);
    SortSteps sort(builder, subject, shape, tuning.at("digit_bits"), tuning.at("rounds"));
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

Parameter rounds() { return {"rounds", 0, most_rounds, {0, 2, 4}}; }

std::vector<Algorithm> whole_input_algorithms() {
  std::vector<Params> stresses = lookback_stresses();
  stresses.push_back({{"atomic_ranks", "1"}, {"misrank", "1"}, {"values", "none"}, {"bits", ""}});
  stresses.push_back({{"finish_items", "3"}, {"misjudge", "1"}, {"bits", ""}});
  return {{"onesweep",
           sort_parameters(lookback_parameters({look_back_depth(),
                                                {"atomic_ranks", 0, 1, {0, 1}},
                                                {"aligned_runs", 0, 1, {0, 1}},
                                                rounds(),
                                                {"finish_items", 0, most_local_sort_items, {0, 11}},
                                                {"finish_workgroup", 0, 1024, {256, 512}},
                                                fault_hook("misrank", 1),
                                                fault_hook("misjudge", 1)})),
           with_steps(plan_onesweep), stresses},
          {"count-scan-scatter", sort_parameters(), with_steps(plan_count_scan_scatter)}};
}

/// Whole pairs, with a last round that is shorter than the others.
Params with_rounds(Params settings) {
  settings.insert({{"algorithm", "onesweep"},
                   {"n", "10000"},
                   {"workgroup", "64"},
                   {"items", "7"},
                   {"rounds", "3"}});
  return settings;
}

}  // namespace

std::vector<Algorithm> radix_sort_algorithms() {
  std::vector<Algorithm> algorithms = whole_input_algorithms();
  algorithms.front().parameters.push_back({"late_stage", 0, most_rounds, {0, 2}});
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
  algorithms.push_back({.name = "rank",
                        .parameters = tile_parameters({1, 2, 4, 8}),
                        .plan = plan_rank,
                        .most_items = most_ranked_items});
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
                {"atomic_ranks", "1"}, {"misrank", "1"}}),
      // Enough keys that the histogram kernel has copies of its bins.
      u32_keys({{"n", "1048577"}, {"workgroup", "128"}, {"items", "16"}}),
      with_rounds({{"type", "f32"}, {"values", "u32"}, {"stall", "3"}}),
      with_rounds({{"type", "u32"}, {"values", "u32"}, {"finish_items", "3"}, {"misjudge", "1"}}),
      with_rounds({{"type", "i64"}, {"values", "u64"}}),
      // The gaps do not divide the workgroup, so its last threads have no share of the owned keys.
      u32_keys({{"algorithm", "rank"}, {"n", "10000"}, {"workgroup", "80"}, {"items", "2"}}),
      // Keys alone in rounds: with right ranks, with wrong ones, and with a key among the padding.
      u32_keys({{"type", "f64"}, {"n", "10000"}, {"workgroup", "64"}, {"items", "7"},
                {"late_stage", "3"}, {"atomic_ranks", "1"}, {"stall", "3"}}),
      u32_keys({{"n", "10000"}, {"workgroup", "64"}, {"items", "7"}, {"late_stage", "3"},
                {"atomic_ranks", "1"}, {"misrank", "1"}}),
      u32_keys({{"n", "1"}, {"seed", "423"}, {"workgroup", "64"}, {"items", "16"},
                {"late_stage", "16"}, {"atomic_ranks", "1"}, {"misrank", "1"}}),
      // With one round, only the check within the round can find wrong ranks.
      u32_keys({{"n", "10000"}, {"workgroup", "64"}, {"items", "7"}, {"late_stage", "1"},
                {"atomic_ranks", "1"}, {"misrank", "1"}}),
      // Ranks from ballots have no repair to hide a fault.
      u32_keys({{"n", "10000"}, {"workgroup", "64"}, {"items", "7"}, {"late_stage", "2"},
                {"atomic_ranks", "0"}})};
  // clang-format on
}

std::vector<Params> argsort_rare_paths() {
  return {with_rounds({{"type", "f32"}}), with_rounds({{"type", "u64"}})};
}

std::vector<Params> bucket_sort_rare_paths() {
  // The workgroup does not divide the radix, so some threads have no digit in their last turn.
  return {{{"algorithm", "onesweep"}, {"workgroup", "96"}, {"items", "4"}},
          {{"algorithm", "counting"}, {"values", "none"}, {"buckets", "200"}},
          {{"algorithm", "counting"},
           {"n", "10000"},
           {"items", "5"},
           {"late_stage", "1"},
           {"stall", "3"}},
          with_rounds({{"algorithm", "counting"}, {"values", "u64"}, {"stall", "3"}}),
          // Some tiles have one run and others have two.
          with_rounds({{"algorithm", "counting"}, {"buckets", "5"}, {"distribution", "sorted"}})};
}

std::vector<Algorithm> bucket_sort_algorithms() {
  std::vector<Algorithm> algorithms = whole_input_algorithms();
  algorithms.front().stresses.pop_back();  // A bucket sort never takes the top-digit route.
  algorithms.push_back({"counting",
                        sort_parameters(lookback_parameters(
                            {look_back_depth(), {"late_stage", 0, 1, {0, 1}}, rounds()})),
                        with_steps(plan_counting), lookback_stresses()});
  return algorithms;
}

}  // namespace gpuprim
