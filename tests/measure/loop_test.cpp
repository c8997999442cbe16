#include "measure/loop.hpp"

#include "backends/tally.hpp"
#include "fake_backend.hpp"
#include "fixtures.hpp"

namespace gpuprim::test {
namespace {

using Timer = decltype(FakeBackend::Script::time_us);

/// Five samples of one copy, on a GPU whose flush reads 128 KiB.
Result measured(const Params& flags, const Timer& timer, const std::string& type = "cpu") {
  Device device = modest_gpu();
  device.type = type;
  device.limits.memory_bytes = 1 << 20;
  DeviceSession session(device, std::make_unique<FakeBackend>(FakeBackend::Script{timer}), {},
                        choices_for(device));
  Result result;
  measure_group(session, {case_of("copy", flags)}, {.depth = Method::Depth::time, .samples = 5},
                {[](auto /*index*/, auto /*phase*/) {},
                 [&](std::size_t, const Result& each) { result = each; }});
  return result;
}

}  // namespace

TEST_CASE("a warm sample reads its input after the flush, and a cold one does not") {
  for (const char* cache : {"cold", "warm"}) {
    const Result result =
        measured({{"n", "1000"}, {"cache", cache}}, [](const std::string&, const Sample& sample) {
          const bool is_cached = !sample.copies.empty() && sample.reads.size() == 2 &&
                                 sample.reads[1].memory == sample.copies[0].to.memory &&
                                 sample.reads[1].bytes == 4000;
          return is_cached ? 3.0 : 10.0 * static_cast<double>(sample.reads.size());
        });
    REQUIRE(result.timing);
    CHECK(result.timing->median_us == (std::string(cache) == "warm" ? 3 : 10));
  }
}

TEST_CASE("samples that were taken at a low clock are thrown away") {
  // The clock drops after the warm-up's five samples, and rises again under load.
  int timed_runs = 0;
  bool is_low = false;
  int slow_runs = 0;
  const auto timer = [&](const std::string& step, const Sample& sample) {
    if (step == "spin" && !sample.reads.empty()) is_low = false;
    if (step == "copy" && !sample.reads.empty() && ++timed_runs == 7) is_low = true;
    slow_runs += step == "copy" && is_low ? 1 : 0;
    return is_low ? 40.0 : 10.0;
  };
  const Result result = measured({{"n", "100"}}, timer, "discrete");
  CHECK(slow_runs > 0);
  REQUIRE(result.timing);
  CHECK(result.timing->samples_us.front() == std::vector(5, 10.0));
  CHECK(result.warnings.empty());
}

TEST_CASE("a clock that keeps falling leaves a warning") {
  bool is_low = false;
  const auto timer = [&](const std::string& step, const Sample& sample) {
    if (!step.empty() && !sample.reads.empty()) is_low = step == "copy";
    return is_low ? 40.0 : 10.0;
  };
  const Result result = measured({{"n", "100"}}, timer, "discrete");
  REQUIRE(result.warnings.size() == 1);
  CHECK(result.warnings.front().find("clock did not stay") != std::string::npos);
}

TEST_CASE("a timed case with no accepted sample is no pass") {
  const Result result =
      measured({{"n", "100"}}, [](const std::string&, const Sample&) { return std::nullopt; });
  CHECK(result.status == Status::error);
  CHECK_FALSE(result.timing);
}

TEST_CASE("a time that is impossible for the bytes moved is rejected") {
  // 800 kB take 0.016 µs at 50 TB/s.
  const auto taking = [](double time) {
    return measured({{"n", "1e5"}}, [=](const std::string&, const Sample&) { return time; });
  };
  CHECK(taking(0.017).status == Status::pass);
  CHECK(taking(0.015).message.find("too close for the bytes moved") != std::string::npos);
}

TEST_CASE("only this sample's own comparisons count as evidence") {
  Mailbox mailbox{};
  mailbox.renew();
  check_refused<NothingRan>([&] { mailbox.read(0); }, "did not run the comparison");
  mailbox.end = mailbox.start;
  check_refused<NothingRan>([&] { mailbox.read(3); }, "did not run the comparison");
  mailbox.end.workgroups += 3;
  CHECK_FALSE(mailbox.read(3).mismatch);

  const Tally earlier = mailbox.end;
  mailbox.renew();
  mailbox.end = earlier;
  check_refused<NothingRan>([&] { mailbox.read(3); }, "did not run the comparison");
}

TEST_CASE("cub_ratio is CUB's time over ours, for the same device, input and cache") {
  const auto timed = [](const Params& flags, double time, const char* device = "0") {
    Result result = result_for(case_of("scan", flags));
    result.device = device;
    result.timing = Timing{.median_us = time};
    return result;
  };
  std::vector<Result> results{timed({{"items", "4"}}, 8),  timed({{"backend", "cub"}}, 10),
                              timed({{"items", "8"}}, 20), timed({{"cache", "warm"}}, 1),
                              timed({{"seed", "2"}}, 1),   timed({}, 1, "1")};
  results[1].params["algorithm"] = "cub-in-place";
  results.push_back(timed({{"items", "12"}}, 9.5));
  add_cub_ratios(results, {{.key = "0", .empty_region_us = {{"cub", 1.25}, {"vulkan", 0.5}}}});
  CHECK(results[0].timing->cub_way == "cub-in-place");
  CHECK(results.back().timing->cub_tie);
  CHECK(results.back().timing->lead_over_cub() == 1);
  for (const std::size_t index : {0, 2}) CHECK_FALSE(results[index].timing->cub_tie);
  CHECK(results[0].timing->cub_ratio == 1.25);
  CHECK(results[2].timing->cub_ratio == 0.5);
  for (const std::size_t index : {1, 3, 4, 5}) CHECK_FALSE(results[index].timing->cub_ratio);
}

TEST_CASE("CUB's processes are pooled though another way won in each") {
  const auto process = [](const char* way, double time) {
    Result result = result_for(case_of("radix-sort", {{"backend", "cub"}}));
    result.status = Status::pass;
    result.params["algorithm"] = way;
    result.timing = Timing{.median_us = time, .samples_us = {{time}}};
    return result;
  };
  const std::vector<Result> pooled = combine_by_id({process("cub", 10), process("cub-merge", 12)});
  REQUIRE(pooled.size() == 1);
  CHECK(pooled[0].timing->median_us == 11);
}

TEST_CASE("a known crash does not hide a wrong answer of another process or try") {
  Result pooled = combine_processes({{.status = Status::error}, {.status = Status::wrong}});
  CHECK(pooled.status == Status::wrong);
  Result retried{.status = Status::error, .flakes = {"wrong: output[0] is 1"}};
  retried.excuse({.kinds = {"error"}});
  CHECK(retried.fails_the_run());
  retried.excuse({.kinds = {"error", "wrong"}});
  CHECK(retried.is_expected_failure());
}

TEST_CASE("a sum is repeatable only if every process gave the same bits") {
  const auto process = [](const char* hash) {
    return Result{.status = Status::pass, .repeatable = true, .output_hash = hash};
  };
  CHECK(combine_processes({process("a"), process("a")}).repeatable == true);
  Result differing = combine_processes({process("a"), process("a"), process("b")});
  CHECK(differing.repeatable == false);
  fail_unless_repeatable(differing);
  CHECK(differing.status == Status::wrong);
}

}  // namespace gpuprim::test
