#include "gate/trend.hpp"

#include <cmath>
#include <functional>

#include "data/generate.hpp"
#include "fixtures.hpp"

namespace gpuprim::test {
namespace {

constexpr std::size_t nights = 60;
constexpr std::size_t cases = 100;

/// A run's file is named by its number.
Trend trend_for(const std::vector<double>& times, std::size_t processes = 1) {
  std::vector<HistoryFile> files;
  std::vector<Observation> series;
  for (const double time : times) {
    series.push_back({files.size(), std::vector(processes, time)});
    files.push_back({std::to_string(files.size())});
  }
  return trend_of(series, files, {});
}

/// One process a night, whose median is off by 1% (one standard deviation).
class Simulation {
 public:
  Simulation(std::size_t series, std::uint64_t seed)
      : noise_(generate({ElementType::f64, series * nights, Distribution::normal, seed})) {}

  Trend next(const std::function<double(std::size_t night)>& level, std::size_t length = nights) {
    constexpr double deviation_of_normal = 0.8165;
    std::vector<double> times(length);
    for (std::size_t night = 0; night < length; ++night)
      times[night] =
          1000 * level(night) * (1 + 0.01 * noise_.items<double>()[used_++] / deviation_of_normal);
    return trend_for(times);
  }

 private:
  Array noise_;
  std::size_t used_ = 0;
};

}  // namespace

TEST_CASE("a step is dated, and a step back ends it") {
  const Trend trend = trend_for({100, 100, 100, 110, 110, 110});
  CHECK(trend.verdict == Verdict::slower);
  REQUIRE(trend.changes.size() == 1);
  CHECK(trend.changes[0].file == "3");
  CHECK(trend.changes[0].ratio == doctest::Approx(1.1));
  CHECK(trend_for({100, 100, 100, 110, 110, 110, 100, 100}).verdict == Verdict::same);
  CHECK(trend_for({100, 100, 100, 110, 110, 110, 100, 100}).changes.size() == 2);
  CHECK(trend_for({100, 100, 90, 90}).verdict == Verdict::faster);
}

TEST_CASE("2% a night for ten nights is one drift") {
  std::vector<double> times{100};
  while (times.size() < 10) times.push_back(times.back() * 1.02);
  const Trend trend = trend_for(times);
  CHECK(trend.verdict == Verdict::slower);
  CHECK(trend.ratio == doctest::Approx(std::pow(1.02, 9)));
  REQUIRE(trend.changes.size() == 1);
  CHECK(trend.changes[0].kind == "drift");
}

TEST_CASE("one odd run counts only at an end, and only with several processes") {
  CHECK(trend_for({100, 100, 100, 150, 100, 100}).changes.empty());
  CHECK(trend_for({100, 100, 100, 100, 150}).verdict == Verdict::inconclusive);
  CHECK(trend_for({100, 100, 100, 100, 150}, 5).verdict == Verdict::slower);
  CHECK(trend_for({70, 100, 100, 100, 100}).verdict == Verdict::inconclusive);
  CHECK(trend_for({100, 150}, 5).verdict == Verdict::slower);
  CHECK(trend_for({100}).verdict == Verdict::added);
}

// docs/nightly.md gives these rates.
TEST_CASE("simulated histories" * doctest::test_suite("bulk")) {
  constexpr std::size_t histories = 100;
  constexpr std::size_t tries = 1000;
  Simulation unchanged(histories * cases, 21);
  std::size_t red = 0;
  for (std::size_t history = 0; history < histories; ++history) {
    bool is_red = false;
    for (std::size_t each = 0; each < cases; ++each)
      is_red |= unchanged.next([](std::size_t) { return 1; }).verdict == Verdict::slower;
    red += is_red ? 1 : 0;
  }
  CHECK(red == 0);

  Simulation changed(2 * tries, 22);
  std::size_t steps = 0;
  std::size_t drifts = 0;
  for (std::size_t each = 0; each < tries; ++each) {
    const std::size_t start = 5 + each % 46;
    const Trend step = changed.next([&](std::size_t night) { return night < start ? 1 : 1.05; });
    const bool is_dated = step.changes.size() == 1 && std::abs(std::stod(step.changes[0].file) -
                                                               static_cast<double>(start)) <= 1;
    steps += step.verdict == Verdict::slower && is_dated ? 1 : 0;
    const auto drifting = [&](std::size_t night) {
      return night < start ? 1 : std::pow(1.01, night - start + 1);
    };
    drifts += changed.next(drifting, start + 10).verdict == Verdict::slower ? 1 : 0;
  }
  CHECK(steps == 995);
  CHECK(drifts == 1000);
}

}  // namespace gpuprim::test
