#include <set>

#include "check/edge_cases.hpp"
#include "check/pace.hpp"
#include "check/pairwise.hpp"
#include "check/shrink.hpp"
#include "check/subgroup_survey.hpp"
#include "fixtures.hpp"

namespace gpuprim::test {

TEST_CASE("a few combinations cover every pair that is allowed") {
  const std::vector<std::size_t> levels{6, 3, 3, 2, 2};
  const auto is_allowed = [](const Combination& each) { return each[1] != 0 || each[2] != 0; };
  const std::vector<Combination> chosen = cover_pairs(levels, is_allowed, 0);
  CHECK(chosen.size() <= 24);
  CHECK(std::ranges::all_of(chosen, is_allowed));
  for (std::size_t i = 0; i < levels.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      std::set<std::pair<std::size_t, std::size_t>> pairs;
      for (const Combination& each : chosen) pairs.emplace(each[i], each[j]);
      CHECK(pairs.size() == levels[i] * levels[j] - (i == 2 && j == 1 ? 1 : 0));
    }
  }
}

TEST_CASE("check varies what is free, around the tile, and keeps what is fixed") {
  const Target target{modest_gpu(), choices_for(modest_gpu())};
  std::set<std::string> seen;
  for (const Series& series :
       trials_for(case_of("scan", {{"type", "i64"}}), target, {{"type"}}).series) {
    std::set<std::uint64_t> sizes;
    for (const Case& subject : series) {
      CHECK(subject.is("type", "i64"));
      for (const auto& [name, value] : subject.values)
        seen.insert(fmt::format("{}={}", name, value));
      sizes.insert(subject.valid_count());
    }
    const std::uint64_t tile = series[0].number("workgroup") * series[0].number("items");
    const bool is_folded_grid =
        sizes == std::set{65535 * tile + 1} || sizes == std::set{65536 * tile + 1};
    const bool is_persistent = series[0].is("groups", "3");
    CHECK((is_folded_grid || is_persistent ||
           (sizes.contains(tile - 1) && sizes.contains(tile + 1))));
  }
  for (const char* wanted :
       {"stall=2", "small_limit=3000", "subgroup=128", "algorithm=hierarchical", "mode=inclusive",
        "count=0", "distribution=extremes", "n=2097121", "distribution=identity",
        "distribution=lone:4095", "distribution=lone:4096"}) {
    CHECK_MESSAGE(seen.contains(wanted), std::string(wanted));
  }
}

TEST_CASE("a count that the user set stays, on a folded grid too") {
  const Target target{modest_gpu(), choices_for(modest_gpu())};
  for (const Series& series :
       trials_for(case_of("copy", {{"count", "5"}}), target, {{"count"}}).series) {
    for (const Case& subject : series) CHECK(subject.is("count", "5"));
  }
}

TEST_CASE("the pace of a series follows how its time grows") {
  Pace linear;
  Pace quadratic;
  for (const double size : {1e4, 1e5}) {
    linear.record(static_cast<std::uint64_t>(size), size / 1e5);
    quadratic.record(static_cast<std::uint64_t>(size), size * size / 1e10);
  }
  CHECK(linear.seconds_for(1'000'000) == doctest::Approx(10));
  CHECK(quadratic.seconds_for(1'000'000) == doctest::Approx(100));
  CHECK(Pace().seconds_for(1'000'000) == 0);
}

TEST_CASE("a failure shrinks to where it starts") {
  CHECK(shrink_size(1'000'000, [](std::uint64_t size) { return size > 4096; }) == 4097);
  CHECK(shrink_size(77, [](std::uint64_t size) { return size == 77; }) == 77);
}

TEST_CASE("the advice is the fastest correct size, native before emulated") {
  const auto result = [](const char* size, const char* mode, Status status, double time) {
    return Result{
        .primitive = "scan",
        .params = {{"subgroup", size}, {"subgroup_mode", mode}},
        .status = status,
        .timing = status == Status::pass ? std::optional(Timing{.median_us = time}) : std::nullopt};
  };
  const SubgroupAdvice advice =
      advise({result("4", "emulated", Status::pass, 1), result("8", "native", Status::pass, 5),
              result("16", "native", Status::pass, 4), result("32", "native", Status::pass, 2),
              result("32", "native", Status::wrong, 0), result("64", "emulated", Status::pass, 9)});
  CHECK(advice.recommended.at("scan") == 16);
  CHECK(advice.largest_correct.at("scan") == 64);
}

}  // namespace gpuprim::test
