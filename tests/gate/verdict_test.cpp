#include "gate/verdict.hpp"

#include <cmath>

#include "data/generate.hpp"
#include "fixtures.hpp"

namespace gpuprim::test {
namespace {

constexpr std::size_t gate_runs = 200;
constexpr std::size_t gated_cases = 100;
constexpr std::size_t processes = 10;

struct Rates {
  /// Of the runs, those in which any case was `slower`.
  std::size_t red_runs = 0;
  std::size_t slower_cases = 0;
};

/// Each process's median is off by `drift` (one standard deviation), and one in twenty by 15% more.
Rates simulate(double drift, double slowdown) {
  constexpr std::size_t draws = gate_runs * gated_cases * processes * 2;
  constexpr double deviation_of_normal = 0.8165;
  const Array noise = generate({ElementType::f64, draws, Distribution::normal, 11});
  const Array luck = generate({ElementType::f64, draws, Distribution::uniform, 12});
  std::size_t next = 0;
  const auto side = [&](double time) {
    std::vector<double> medians(processes);
    for (double& each : medians) {
      each = time * (1 + drift * noise.items<double>()[next] / deviation_of_normal) *
             (luck.items<double>()[next] < 0.05 ? 1.15 : 1);
      ++next;
    }
    return medians;
  };
  Rates rates;
  for (std::size_t run = 0; run < gate_runs; ++run) {
    const std::size_t before = rates.slower_cases;
    for (std::size_t each = 0; each < gated_cases; ++each) {
      const std::vector<double> base = side(1000);
      if (judge(base, side(1000 * slowdown), {}).verdict == Verdict::slower) ++rates.slower_cases;
    }
    if (rates.slower_cases > before) ++rates.red_runs;
  }
  return rates;
}

std::vector<double> around(double time) {
  return {time * 0.999, time, time * 1.001, time * 1.002, time * 0.998};
}

}  // namespace

TEST_CASE("the bounds have the tabled ranks of Mann and Whitney's test at 1%") {
  CHECK(pairs_outside_bounds(5, 5) == 0);
  CHECK(pairs_outside_bounds(10, 10) == 16);
  CHECK(pairs_outside_bounds(8, 12) == 15);
  CHECK(pairs_outside_bounds(20, 20) == 105);
  CHECK(pairs_outside_bounds(40, 40) == doctest::Approx(533).epsilon(0.005));
}

TEST_CASE("a verdict needs both the threshold and the floor") {
  CHECK(judge(around(1000), around(1050), {}).verdict == Verdict::slower);
  CHECK(judge(around(1000), around(1020), {}).verdict == Verdict::same);
  CHECK(judge(around(1000), around(1030), {}).verdict == Verdict::inconclusive);
  CHECK(judge(around(1000), around(900), {}).verdict == Verdict::faster);
  CHECK(judge(around(5), around(5.3), {}).verdict == Verdict::slower);
  CHECK_FALSE(judge(around(5), around(5.3), {}).floor_decided);
  CHECK(judge(around(5), around(5.2), {}).verdict == Verdict::same);
  CHECK(judge(around(5), around(5.2), {}).floor_decided);
  CHECK(judge(around(5), around(6.5), {.floor_us = 2}).verdict == Verdict::same);
}

TEST_CASE("with one process a side, overlapping intervals are inconclusive") {
  const Timing base{.samples_us = {{900, 1000, 1250}}};
  CHECK(judge(base, {.samples_us = {{1100, 1200, 1300}}}, {}).verdict == Verdict::inconclusive);
  CHECK(judge(base, {.samples_us = {{1260, 1280, 1300}}}, {}).verdict == Verdict::slower);
}

TEST_CASE("with few processes there are no bounds, and only a large change is certain") {
  CHECK(judge({1000}, around(1020), {}).verdict == Verdict::same);
  CHECK(judge({1000}, around(1090), {}).verdict == Verdict::inconclusive);
  CHECK(judge({1000}, around(930), {}).verdict == Verdict::inconclusive);
  CHECK(judge({1000}, around(1090), {.threshold = 0.095}).verdict == Verdict::same);
  CHECK(judge(std::vector{1000.0}, {1110}, {}).verdict == Verdict::slower);
  CHECK_FALSE(judge(std::vector{1000.0}, {1110}, {}).bounds);
}

// docs/ci.md gives these rates.
TEST_CASE("simulated false alarms and detections" * doctest::test_suite("bulk")) {
  CHECK(simulate(0.01, 1).red_runs == 0);
  CHECK(simulate(0.03, 1).red_runs == 0);
  CHECK(simulate(0.01, 1.1).slower_cases == 18475);
  CHECK(simulate(0.03, 1.1).slower_cases == 16179);
}

}  // namespace gpuprim::test
