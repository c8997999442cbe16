#include "measure/clock_watch.hpp"

#include <algorithm>
#include <cmath>

#include "base/stopwatch.hpp"
#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {
namespace {

constexpr double warm_margin = 1.03;
/// Wider, because a GPU under full load may give up a few percent to its power limit.
constexpr double steady_margin = 1.12;
constexpr double long_pause_s = 0.05;
constexpr std::uint32_t spin_steps = 30'000;
constexpr std::size_t reads_per_load = 16;

}  // namespace

void ClockWatch::warm_up() {
  const double least_s = std::isinf(fastest_us_) ? durations_.first_s : 0;
  for (const Stopwatch stopwatch; stopwatch.seconds() < durations_.longest_s; probes_.load()) {
    const double time = probes_.time_us();
    fastest_us_ = std::min(fastest_us_, time);
    if (stopwatch.seconds() >= least_s && time <= warm_margin * fastest_us_) return;
  }
}

bool ClockWatch::is_steady() {
  double time = probes_.time_us();
  // One slow reading may be another program's turn on the device.
  if (time > steady_margin * fastest_us_) time = std::min(time, probes_.time_us());
  const bool steady = time <= steady_margin * fastest_us_ && fastest_us_ <= steady_margin * time;
  fastest_us_ = std::min(fastest_us_, time);
  return steady;
}

void ClockWatch::recover_after(double seconds) {
  const bool has_warmed_up = !std::isinf(fastest_us_);
  if (seconds >= long_pause_s && has_warmed_up && !is_steady()) warm_up();
}

ClockWatch::Probes clock_probes(TimedBackend& timed) {
  struct Spin {
    std::unique_ptr<Memory> sink;
    std::unique_ptr<Program> program;
    std::unique_ptr<Recording> alone;
    std::unique_ptr<Recording> after_reads;
  };
  Backend& backend = timed.backend();
  const std::uint64_t sink_bytes = std::uint64_t{4} * plain_workgroup;
  const Plan plan{.steps = {make_step("spin", plain_kernel("harness/spin.comp"), Grid{1, 1, 1},
                                      {{"sink", Slice{}}, {"capacity", spin_steps}})}};
  const auto spin = std::make_shared<Spin>();
  spin->sink = backend.allocate(sink_bytes);
  spin->program = backend.compile(plan, {{spin->sink.get(), 0, sink_bytes}});
  spin->alone = backend.record({.program = spin->program.get()});
  spin->after_reads = backend.record(
      {.reads = std::vector(reads_per_load, timed.flush()), .program = spin->program.get()});
  return {.time_us =
              [spin] {
                return spin->alone->run().times_us.front().value_or(
                    std::numeric_limits<double>::infinity());
              },
          .load = [spin] { spin->after_reads->run(); }};
}

}  // namespace gpuprim
