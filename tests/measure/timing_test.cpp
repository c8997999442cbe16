#include <numeric>

#include "backends/vulkan/statistics.hpp"
#include "backends/vulkan/timestamps.hpp"
#include "fixtures.hpp"
#include "measure/clock_watch.hpp"
#include "measure/device_session.hpp"
#include "measure/result.hpp"

namespace gpuprim::test {

TEST_CASE("timestamps wrap, scale, and are rejected when they say nothing") {
  const vulkan::TimestampScale scale{.valid_bits = 36, .tick_ns = 40};
  CHECK(scale.elapsed_us((1ULL << 36) - 1, 0) == 0.04);
  CHECK(scale.elapsed_us(100, 125) == 1.0);
  CHECK_FALSE(scale.elapsed_us(0, 0));
  CHECK_FALSE(scale.elapsed_us(0, 500));
  CHECK_FALSE(scale.elapsed_us(500, 0));
  CHECK_FALSE(scale.elapsed_us(7, 7));
  CHECK_FALSE(vulkan::TimestampScale{}.elapsed_us(9, 8));
}

TEST_CASE("registers and spills are read under each driver's names") {
  for (const char* name :
       {"Register Count", "VGPRs", "Max live registers", "Number of GPRs", "Registers used"}) {
    Occupancy occupancy;
    vulkan::take_statistic(occupancy, name, 40);
    vulkan::take_statistic(occupancy, "SGPRs", 100);
    CHECK(occupancy.registers == 40);
    CHECK_FALSE(occupancy.spills);
  }
  Occupancy occupancy;
  for (const char* name : {"Spilled VGPRs", "Spilled SGPRs", "Spill Count"})
    vulkan::take_statistic(occupancy, name, 2);
  CHECK(occupancy.spills == 6);
}

TEST_CASE("the median's interval has the textbook ranks") {
  std::vector<double> values(100);
  std::iota(values.begin(), values.end(), 1);
  CHECK(median(values) == 50.5);
  CHECK(median_interval(values).low == 40);
  CHECK(median_interval(values).high == 61);
  CHECK(median_interval({3, 1, 2}).low == 1);
}

TEST_CASE("a low clock is noticed and waited for") {
  int loads_until_fast = 5;
  ClockWatch clock({.time_us = [&] { return loads_until_fast > 0 ? 570.0 : 100.0; },
                    .load = [&] { --loads_until_fast; }},
                   {.first_s = 0.05, .longest_s = 60});
  while (loads_until_fast > 0) clock.warm_up();
  clock.warm_up();
  CHECK(clock.is_steady());

  loads_until_fast = 7;
  CHECK_FALSE(clock.is_steady());
  clock.warm_up();
  CHECK(loads_until_fast == 0);
  CHECK(clock.is_steady());
}

TEST_CASE("a clock that fell while the host verified a run is raised before the next") {
  int loads_until_fast = 0;
  ClockWatch clock({.time_us = [&] { return loads_until_fast > 0 ? 570.0 : 100.0; },
                    .load = [&] { --loads_until_fast; }},
                   {.first_s = 0, .longest_s = 60});
  clock.warm_up();
  loads_until_fast = 7;
  clock.recover_after(0.001);
  CHECK(loads_until_fast == 7);
  clock.recover_after(1);
  CHECK(loads_until_fast == 0);
}

TEST_CASE("a clock that rises shows that it was low before") {
  double time = 300;
  ClockWatch clock({.time_us = [&] { return time; }, .load = [] {}},
                   {.first_s = 0, .longest_s = 60});
  clock.warm_up();
  time = 100;
  CHECK_FALSE(clock.is_steady());
  CHECK(clock.is_steady());
}

TEST_CASE("each process is one observation, and one failure removes the time") {
  const auto passed = [](const std::vector<double>& samples) {
    return Result{.status = Status::pass,
                  .timing = Timing{.median_us = median(samples),
                                   .samples_us = {samples},
                                   .items_per_s = 1 / median(samples)}};
  };
  const Result combined = combine_processes({passed({1, 1, 1, 1, 1}), passed({4}), passed({9})});
  CHECK(combined.timing->median_us == 4);
  CHECK(combined.timing->items_per_s == 0.25);
  CHECK(combined.timing->samples_us.size() == 3);
  CHECK_FALSE(combine_processes({passed({1}), {.status = Status::wrong}}).timing);
}

TEST_CASE("a device is chosen by index, UUID, name or rank") {
  const std::vector<Device> devices{
      {.key = "0", .name = "llvmpipe 1", .type = "cpu"},
      {.key = "1", .name = "Old GPU", .type = "discrete", .unusable = "x"},
      {.key = "2", .name = "New GPU", .type = "discrete", .uuid = "ab-cd"}};
  CHECK(select_device(devices, "").key == "2");
  CHECK(select_device(devices, "1").key == "1");
  CHECK(select_device(devices, "ABCD").key == "2");
  CHECK(select_device(devices, "LLVM").key == "0");
  check_refused([&] { select_device(devices, "gpu"); }, "several match");
  check_refused<NoDevice>([&] { select_device(devices, "7"); }, "2: New GPU");
}

}  // namespace gpuprim::test
