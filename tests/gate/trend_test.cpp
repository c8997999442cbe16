#include "gate/trend.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include "base/parallel.hpp"
#include "data/generate.hpp"
#include "fixtures.hpp"
#include "gate/noise.hpp"

namespace gpuprim::test {
namespace {

constexpr std::size_t nights = 60;
constexpr std::size_t cases = 100;

using Times = std::vector<double>;

/// A run's file is named by its number.
Trend trend_among(const Times& times, double common, std::size_t processes) {
  std::vector<HistoryFile> files;
  std::vector<Observation> series;
  for (const double time : times) {
    series.push_back({files.size(), std::vector(processes, time)});
    files.push_back({std::to_string(files.size())});
  }
  return trend_of(series, files, {}, common);
}

Trend trend_for(const Times& times, std::size_t processes = 1) {
  return trend_among(times, common_noise({times}), processes);
}

/// Each night's time is off by `noise` (one standard deviation).
class Simulation {
 public:
  explicit Simulation(double noise) : noise_(noise) {}

  Times next(const std::function<double(std::size_t night)>& level, std::size_t length = nights) {
    // Box and Muller's transform has the normal distribution's tails, which decide false alarms.
    const Array uniform = generate({ElementType::f64, 2 * length, Distribution::uniform, ++seed_});
    const auto draws = uniform.items<double>();
    Times times(length);
    for (std::size_t night = 0; night < length; ++night) {
      const double normal = std::sqrt(-2 * std::log(1 - draws[2 * night])) *
                            std::cos(2 * std::numbers::pi * draws[2 * night + 1]);
      times[night] = 1000 * level(night) * (1 + noise_ * normal);
    }
    return times;
  }

  /// Each night has five processes that agree, so the newest night counts by itself.
  bool is_unchanged_history_red(std::size_t length) {
    std::vector<Times> all(cases);
    for (Times& times : all) times = next([](std::size_t) { return 1; }, length);
    const double common = common_noise(all);
    return std::ranges::any_of(all, [&](const Times& times) {
      return trend_among(times, common, 5).verdict == Verdict::slower;
    });
  }

 private:
  double noise_;
  std::uint64_t seed_ = 0;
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

TEST_CASE("a case is judged against the best level that lasted") {
  const Trend lost = trend_for({200, 200, 200, 100, 100, 100, 190, 190, 190});
  CHECK(lost.verdict == Verdict::slower);
  CHECK(lost.ratio == doctest::Approx(1.9));
  CHECK(trend_for({200, 200, 200, 100, 100, 100, 101, 101}).verdict == Verdict::faster);
  CHECK(trend_for({200, 200, 200, 100, 200, 200, 200}).verdict == Verdict::same);
  CHECK(trend_for({200, 200, 200, 100, 100, 100, 190}).verdict == Verdict::inconclusive);
  CHECK(trend_for({200, 180, 162, 146, 131, 118, 106, 150, 150}).verdict == Verdict::slower);
}

TEST_CASE("a step in a short history is not taken for its noise") {
  CHECK(trend_for({100, 100, 150}, 5).verdict == Verdict::slower);
  CHECK(trend_for({100, 150, 150}, 5).verdict == Verdict::slower);
  const std::vector<Times> all{{100, 100}, {100, 140}, {100, 200}};
  CHECK(trend_among(all[1], common_noise(all), 5).verdict == Verdict::slower);
  const std::vector<Times> all_slower(cases, Times{100, 110});
  CHECK(trend_among(all_slower[0], common_noise(all_slower), 5).verdict == Verdict::slower);
}

// docs/nightly.md gives the rates of these two.
TEST_CASE("simulated histories that did not change" * doctest::test_suite("bulk")) {
  const std::array noises{0.01, 0.02};
  for_each_index(noises.size(), [&](std::size_t index) {
    const double noise = noises.at(index);
    Simulation simulation(noise);
    for (const std::size_t length : {2, 3, 10, 60}) {
      std::size_t red = 0;
      for (int history = 0; history < 1000; ++history)
        red += simulation.is_unchanged_history_red(length) ? 1 : 0;
      CHECK_MESSAGE(red == 0, noise, " over ", length, " nights");
    }
  });
}

TEST_CASE("simulated steps and drifts" * doctest::test_suite("bulk")) {
  Simulation simulation(0.01);
  std::size_t steps = 0;
  std::size_t dated = 0;
  std::size_t drifts = 0;
  for (std::size_t each = 0; each < 1000; ++each) {
    const std::size_t start = 3 + each % 55;
    const Trend step =
        trend_for(simulation.next([&](std::size_t night) { return night < start ? 1 : 1.05; }));
    const bool is_dated = step.changes.size() == 1 && std::abs(std::stod(step.changes[0].file) -
                                                               static_cast<double>(start)) <= 1;
    steps += step.verdict == Verdict::slower ? 1 : 0;
    dated += is_dated ? 1 : 0;
    const auto drifting = [&](std::size_t night) {
      return night < start ? 1 : std::pow(1.01, night - start + 1);
    };
    drifts += trend_for(simulation.next(drifting, start + 10)).verdict == Verdict::slower ? 1 : 0;
  }
  CHECK(steps == 998);
  CHECK(dated == 995);
  CHECK(drifts == 1000);
}

}  // namespace gpuprim::test
