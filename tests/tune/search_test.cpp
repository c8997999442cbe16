#include "tune/search.hpp"

#include <cmath>

#include "fixtures.hpp"

namespace gpuprim::test {
namespace {

/// A device whose time for a case is `time_of`, where 0 means a wrong answer.
std::optional<Winner> tune_on(const std::function<double(const Case&)>& time_of,
                              const Sweeps& bounds, const Params& flags,
                              int measurements = 100'000) {
  const auto measure = [&](const Group& group, const Method& method) {
    std::vector<Result> results;
    for (const Case& subject : group) {
      const double time = time_of(subject);
      Result& result = results.emplace_back(result_for(subject));
      result.status = time == 0 ? Status::wrong : Status::pass;
      if (time != 0 && method.is_timed())
        result.timing = {.median_us = time, .ci_us = {time, time}};
      --measurements;
    }
    return results;
  };
  std::vector<Result> results;
  return tune(
      {cases_of("scan", flags)},
      {measure, [&] { return measurements; }, {modest_gpu(), choices_for(modest_gpu())}, bounds},
      results);
}

double bowl(const Case& subject) {
  const auto off = [&](const char* name, double best) {
    return std::abs(std::log2(static_cast<double>(subject.number(name)) / best));
  };
  return (subject.is("algorithm", "lookback") ? 100 : 150) + 20 * off("workgroup", 128) +
         20 * off("items", 40);
}

}  // namespace

TEST_CASE("the search walks to the best without trying everything, and calls ties") {
  const auto winner = tune_on(bowl, {}, {}, 90);
  REQUIRE(winner);
  CHECK(winner->use.at("workgroup") == "128");
  CHECK(winner->use.at("items") == "40");
  CHECK(winner->tried < winner->candidates);
  CHECK(winner->speedup > 1.4);
  REQUIRE(winner->ties.size() == 1);
  CHECK(winner->ties[0].at("ticket") != winner->use.at("ticket"));
}

TEST_CASE("a candidate that is wrong only at an edge size does not win") {
  const auto flawed = [](const Case& subject) {
    return subject.is("items", "40") && subject.n() == 1 ? 0 : bowl(subject);
  };
  CHECK(tune_on(flawed, {}, {})->use.at("items") == "48");
  CHECK_FALSE(tune_on([](const Case&) { return 0; }, {}, {}));
}

TEST_CASE("defaults that were unlucky in the screening still win the final") {
  std::string first_id;
  const auto unlucky = [&](const Case& subject) {
    if (!first_id.empty()) return case_id(subject) == first_id ? 50 : bowl(subject);
    first_id = case_id(subject);
    return 1000.0;
  };
  const auto winner = tune_on(unlucky, {}, {}, 90);
  CHECK(winner->median_us == doctest::Approx(50));
  CHECK(winner->speedup == 1);
}

TEST_CASE("bounds hold, and several inputs give one winner by geometric mean") {
  const auto by_seed = [](const Case& subject) {
    if (subject.is("items", "4")) return subject.is("seed", "1") ? 100.0 : 140.0;
    if (subject.is("items", "8")) return subject.is("seed", "1") ? 110.0 : 115.0;
    return 1.0;
  };
  const auto winner = tune_on(by_seed, {{"items", {{"4", "8"}}}}, {{"seed", "1,2"}});
  CHECK(winner->use.at("items") == "8");
  CHECK(winner->median_us == doctest::Approx(std::sqrt(110.0 * 115)));
}

}  // namespace gpuprim::test
