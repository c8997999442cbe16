#include "primitives/sort/algorithms.hpp"

#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

std::vector<Parameter> sort_tile() {
  return tile_parameters({4, 6, 8, 12, 15, 19, 23, 30, 37, 42});
}

Algorithm onesweep(bool has_top_digit_route) {
  std::vector<Params> stresses = lookback_stresses();
  stresses.push_back({{"atomic_ranks", "1"}, {"misrank", "1"}, {"values", "none"}, {"bits", ""}});
  if (has_top_digit_route)
    stresses.push_back({{"finish_items", "3"}, {"misjudge", "1"}, {"bits", ""}});
  return {.name = "onesweep", .parameters = sort_tile(), .stresses = stresses};
}

Algorithm count_scan_scatter() {
  return with_settings<Digits>({"count-scan-scatter", sort_tile()}, plan_count_scan_scatter);
}

/// The top-digit route would add idle dispatches, and is no use for keys that the sample sort
/// declines.
std::vector<Params> sample_sort_stand_ins(const Tuning& used) {
  if (used.at("stand_in") == 0) return {};
  Params onesweep{{"algorithm", "onesweep"}};
  if (used.at("count_limit") == 0) onesweep["finish_items"] = "0";
  return {onesweep, {{"algorithm", "count-scan-scatter"}}};
}

Algorithm sample_sort() {
  return with_small_limit(with_settings<SampleSort>(
      {.name = "sample-sort",
       .parameters = tile_parameters({5, 7, 9, 11}),
       .stresses = {{{"misjudge", "1"}}, {{"missample", "1"}}, {{"stand_in", "0"}}},
       .stand_ins = sample_sort_stand_ins},
      plan_sample_sort));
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

/// Each of the sample sort's paths, with these settings too. Its shape has
/// one part up to 12,288 items.
std::vector<Params> sample_sort_paths(const Params& settings) {
  // clang-format off
  std::vector<Params> paths{
      // The map; splitters that all differ, and crowded cells; and splitters that repeat.
      {{"n", "12288"}, {"type", "f32"}, {"distribution", "depth"}},
      {{"n", "12000"}, {"type", "u32"}, {"distribution", "morton"}},
      {{"n", "12000"}, {"type", "u64"}, {"distribution", "tile-depth"}},
      {{"n", "12000"}, {"type", "u32"}, {"distribution", "zipf"}},
      {{"n", "12000"}, {"type", "u64"}, {"distribution", "extremes"}},
      // Keys that the first word of their fractions cannot tell apart.
      {{"n", "12000"}, {"type", "u64"}, {"distribution", "runs"}, {"misjudge", "1"}},
      // The way out, and onesweep.
      {{"n", "12288"}, {"type", "u32"}, {"distribution", "zipf"}, {"missample", "1"}},
      {{"n", "12000"}, {"type", "u64"}, {"distribution", "uniform"}, {"missample", "1"}},
      {{"n", "12000"}, {"type", "u32"}, {"distribution", "few-unique"}},
      {{"n", "12000"}, {"type", "u64"}, {"distribution", "narrow"}},
      // So many items that a thread has several words of a run list's marks.
      {{"n", "12000"}, {"type", "u32"}, {"distribution", "uniform"}, {"workgroup", "32"}, {"items", "19"}},
      // A count that it sorts itself, and one that it leaves to onesweep.
      {{"n", "50000"}, {"count", "9000"}, {"count_limit", "9000"}, {"type", "u32"}, {"distribution", "uniform"}},
      {{"n", "50000"}, {"count", "30000"}, {"count_limit", "9000"}, {"type", "u32"}, {"distribution", "uniform"}},
      // The same with the top-digit route, whose grids must be emptied.
      {{"n", "50000"}, {"count", "9000"}, {"count_limit", "9000"}, {"type", "u32"}, {"distribution", "uniform"}, {"finish_items", "3"}},
      {{"n", "50000"}, {"count", "30000"}, {"count_limit", "9000"}, {"type", "u32"}, {"distribution", "uniform"}, {"finish_items", "3"}},
      // A small count, and larger ones for the parts and for onesweep.
      {{"n", "50000"}, {"count", "9000"}, {"small_limit", "9000"}, {"type", "u64"}, {"distribution", "narrow"}},
      {{"n", "50000"}, {"count", "9001"}, {"small_limit", "9000"}, {"type", "u64"}, {"distribution", "uniform"}},
      {{"n", "50000"}, {"count", "30000"}, {"small_limit", "9000"}, {"type", "u64"}, {"distribution", "narrow"}},
      // Parts, by each of those routes.
      {{"n", "50000"}, {"type", "f32"}, {"distribution", "depth"}},
      {{"n", "50000"}, {"type", "u64"}, {"distribution", "tile-depth"}},
      {{"n", "50000"}, {"type", "u64"}, {"distribution", "extremes"}},
      {{"n", "50000"}, {"type", "f32"}, {"distribution", "uniform"}, {"missample", "1"}},
      {{"n", "50000"}, {"type", "u64"}, {"distribution", "narrow"}}};
  // clang-format on
  for (Params& path : paths) {
    path.insert({{"algorithm", "sample-sort"}, {"workgroup", "64"}, {"items", "3"}});
    path.insert(settings.begin(), settings.end());
  }
  return paths;
}

}  // namespace

std::vector<Algorithm> radix_sort_algorithms() {
  std::vector<Algorithm> algorithms{with_settings<Onesweep>(onesweep(true), plan_onesweep),
                                    count_scan_scatter()};
  algorithms.push_back(
      with_settings<Merge>({.name = "merge",
                            .parameters = tile_parameters({4, 7, 8, 11, 15, 16, 19}),
                            .stresses = {{{"groups", "3"}}},
                            .layouts = {"row", "segments"}},
                           plan_merge));
  algorithms.push_back(with_settings<RowOnesweep>(
      {.name = "row-onesweep", .parameters = sort_tile(), .layouts = {"row"}}, plan_row_onesweep));
  algorithms.push_back(with_settings<TileOnly>({.name = "rank",
                                                .parameters = tile_parameters({1, 2, 4, 8}),
                                                .layouts = {"", "row", "segments"},
                                                .most_items = most_ranked_items},
                                               plan_rank));
  algorithms.push_back(sample_sort());
  algorithms.push_back(
      with_settings<MergeOnesweep>({.name = "merge-onesweep",
                                    .parameters = tile_parameters({3, 5, 7, 11, 15}),
                                    .stresses = {{{"merges", "1"},
                                                  {"long_workgroup", "64"},
                                                  {"long_items", "3"},
                                                  {"stall", "3"},
                                                  {"patience", "2"}}},
                                    .layouts = {"segments"}},
                                   plan_merge_onesweep));
  algorithms.push_back(
      with_settings<Interpolation>({.name = "interpolation",
                                    .parameters = tile_parameters({3, 5, 7, 9, 11}),
                                    .stresses = {{{"ways", "3"}}},
                                    .layouts = {"", "row", "segments"}},
                                   plan_interpolation));
  algorithms.push_back(with_settings<LongSegments>(
      {.name = "interpolation-onesweep",
       .parameters = tile_parameters({3, 5, 7, 9, 11}),
       .stresses =
           {{{"long_workgroup", "64"}, {"long_items", "3"}, {"stall", "3"}, {"patience", "2"}}},
       .layouts = {"segments"}},
      plan_interpolation_onesweep));
  return algorithms;
}

Algorithm narrow_counting_algorithm() {
  const auto is_for = [](const Case& subject) {
    return is_narrow(subject.type()) && subject.is("values", "none") && !subject.has("bits");
  };
  return with_settings<TileOnly>({.name = "counting",
                                  .parameters = tile_parameters({8, 32, 128}),
                                  .is_for = is_for,
                                  .purpose = "whole keys of 8 or 16 bits with no values"},
                                 plan_narrow_counting);
}

std::vector<Algorithm> argsort_algorithms() {
  std::vector<Algorithm> algorithms = radix_sort_algorithms();
  // Atomic ranks are for keys alone, and for narrow ones, which have a rare path.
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
  std::vector<Params> paths{
      // Segments long enough that some subgroups of the local sort own none of their keys.
      u32_keys({{"n", "1000000"}, {"workgroup", "128"}, {"items", "4"}, {"finish_items", "3"},
                {"misjudge", "1"}}),
      // The seed gives a key whose top digit is all ones, as the padding's is. The wrong ranks then
      // put it among the padding, more than a workgroup's width from where it belongs.
      u32_keys({{"n", "1"}, {"seed", "423"}, {"workgroup", "64"}, {"items", "16"},
                {"atomic_ranks", "1"}, {"misrank", "1"}}),
      // More passes than a workgroup has threads, and one item past whole batches of stores.
      u32_keys({{"type", "u64"}, {"n", "3000"}, {"workgroup", "16"}, {"items", "5"}, {"digit_bits", "3"}}),
      u32_keys({{"values", "u32"}, {"n", "10000"}, {"workgroup", "128"}, {"items", "9"}, {"digit_bits", "3"}, {"rounds", "0"}}),
      // The highest lanes of a wide subgroup own long runs.
      u32_keys({{"values", "u32"}, {"n", "20000"}, {"workgroup", "128"}, {"items", "15"}, {"subgroup", "128"},
                {"aligned_runs", "1"}, {"distribution", "few-unique"}}),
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
      // Narrow keys: wrong atomic ranks, a tile to recount, the rank sort and counting.
      u32_keys({{"type", "f16"}, {"n", "10001"}, {"workgroup", "64"}, {"items", "7"},
                {"atomic_ranks", "1"}, {"misrank", "1"}, {"distribution", "normal"}}),
      with_rounds({{"type", "i16"}, {"values", "u32"}, {"stall", "3"}, {"distribution", "uniform"}}),
      u32_keys({{"type", "u16"}, {"values", "u64"}, {"n", "10001"}, {"workgroup", "64"}, {"items", "7"},
                {"rounds", "0"}, {"atomic_ranks", "1"}, {"misrank", "1"}}),
      u32_keys({{"algorithm", "rank"}, {"type", "i8"}, {"n", "1001"}}),
      u32_keys({{"algorithm", "counting"}, {"type", "bf16"}, {"n", "70001"}, {"order", "descending"},
                {"distribution", "extremes"}}),
      u32_keys({{"algorithm", "counting"}, {"type", "i8"}, {"n", "70001"}}),
      // So many keys that their counts are packed, and so many equal ones that those fill up.
      u32_keys({{"algorithm", "counting"}, {"type", "u16"}, {"n", "4200001"}, {"distribution", "ties"}}),
      // Ranks from ballots have no repair to hide a fault.
      u32_keys({{"n", "10000"}, {"workgroup", "64"}, {"items", "7"}, {"late_stage", "2"},
                {"atomic_ranks", "0"}})};
  // clang-format on
  std::ranges::move(sample_sort_paths({{"values", "u32"}}), std::back_inserter(paths));
  return paths;
}

std::vector<Params> argsort_rare_paths() {
  std::vector<Params> paths = sample_sort_paths({});
  paths.insert(paths.end(), {with_rounds({{"type", "f32"}}), with_rounds({{"type", "u64"}})});
  paths.push_back({{"algorithm", "onesweep"},
                   {"type", "f16"},
                   {"n", "10001"},
                   {"workgroup", "64"},
                   {"items", "7"},
                   {"rounds", "0"},
                   {"atomic_ranks", "1"},
                   {"misrank", "1"},
                   {"distribution", "normal"}});
  return paths;
}

std::vector<Params> bucket_sort_rare_paths() {
  // The workgroup does not divide the radix, so some threads have no digit in their last turn.
  return {
      {{"algorithm", "onesweep"}, {"workgroup", "96"}, {"items", "4"}},
      {{"algorithm", "counting"}, {"values", "none"}, {"buckets", "200"}},
      {{"algorithm", "counting"},
       {"n", "10000"},
       {"items", "5"},
       {"late_stage", "1"},
       {"stall", "3"}},
      with_rounds({{"algorithm", "counting"}, {"values", "u64"}, {"stall", "3"}}),
      // A digit of over 8 bits, whose packed keys take two bytes.
      with_rounds(
          {{"algorithm", "counting"}, {"buckets", "1000"}, {"digit_bits", "10"}, {"stall", "3"}}),
      with_rounds({{"buckets", "400"}, {"digit_bits", "9"}, {"gather", "1"}}),
      // So many keys that onesweep searches for the offsets.
      {{"algorithm", "onesweep"},
       {"n", "700001"},
       {"buckets", "65536"},
       {"distribution", "uniform"}},
      // Keys alone, with many buckets in a tile and with few.
      {{"algorithm", "counting"}, {"values", "none"}, {"buckets", "40001"}},
      {{"algorithm", "counting"}, {"values", "none"}, {"buckets", "300"}},
      // The largest count that is small, and the next.
      {{"algorithm", "counting"},
       {"n", "12000"},
       {"count", "3000"},
       {"small_limit", "3000"},
       {"distribution", "uniform"}},
      {{"algorithm", "onesweep"},
       {"n", "12000"},
       {"count", "3001"},
       {"small_limit", "3000"},
       {"buckets", "5000"},
       {"distribution", "uniform"}},
      // Some tiles have one run and others have two.
      with_rounds({{"buckets", "5"}, {"distribution", "sorted"}, {"gather", "0"}}),
      with_rounds({{"algorithm", "counting"}, {"buckets", "5"}, {"distribution", "sorted"}})};
}

std::vector<Algorithm> bucket_sort_algorithms() {
  std::vector<Algorithm> algorithms{with_settings<BucketOnesweep>(onesweep(false), plan_onesweep),
                                    count_scan_scatter()};
  algorithms.push_back(with_settings<Counting>(
      {.name = "counting", .parameters = sort_tile(), .stresses = lookback_stresses()},
      plan_counting));
  for (Algorithm& algorithm : algorithms) {
    if (algorithm.name != "count-scan-scatter") algorithm = with_small_limit(algorithm);
  }
  return algorithms;
}

}  // namespace gpuprim
