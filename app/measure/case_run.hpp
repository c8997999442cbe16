#pragma once

#include <optional>
#include <vector>

#include "measure/clock_watch.hpp"
#include "measure/result.hpp"
#include "measure/sampler.hpp"
#include "measure/settings.hpp"

namespace gpuprim {

/// One Plan on its way through the measurement loop. Its steps throw whatever goes wrong.
class CaseRun {
 public:
  /// `index` is the case's place in its group, or nothing for the copy that it is compared with.
  CaseRun(std::optional<std::size_t> index, const Case& subject, const Method& method);

  std::optional<std::size_t> index() const { return index_; }
  /// False once it has failed or been skipped.
  bool is_running() const { return result_.status == Status::pass; }
  void stop(Status status, const std::string& message, std::optional<Mismatch> mismatch = {});
  /// Stops it as wrong, unless there is evidence that the driver could not run it as written.
  void reject(const WrongOutput& wrong, const Device& device);
  /// Stops with an error.
  void note(const Finding& fault);
  void warn(const std::string& warning);

  void take_plan(Plan plan);
  const Plan& plan() const { return plan_; }
  /// `second` is another input, which is run untimed. `clock` may be null.
  void prepare(BufferPool& pool, Dataset& dataset, Dataset* second, std::optional<Region> flush,
               ClockWatch* clock);
  void save_driver_notes() const;
  /// The first run on each input.
  void verify_on_host();
  /// One run on each input, so that state left by one meets the other.
  void alternate_inputs();
  /// One run on the second input, whose time does not count.
  void verify_second_input() { run_second(false); }

  /// Takes samples for a few milliseconds, and at least one.
  void sample_block();
  void discard_samples();
  /// Whether no more samples may be taken.
  bool is_spent() const;
  /// Whether no more are needed.
  bool is_precise() const;
  /// Throws CaseError if every sample was rejected.
  void require_samples() const;
  void time_passes();

  std::optional<Timing> timing() const;
  Result result() const;

 private:
  /// A user's persistent buffer could hold on to the answer, and make the next run on the same
  /// input too fast. So the second input runs in between.
  void forget_last_run();
  /// What may make a right shader give this mismatch, as a clause to follow its message.
  std::string other_cause(const Mismatch& mismatch);
  void run_second(bool inspected);
  /// The device idles while the host verifies a run, which must not slow the next sample.
  void keeping_the_clock_up(const std::function<void()>& run);

  std::optional<std::size_t> index_;
  Method method_;
  Result result_;
  std::uint64_t items_;
  bool rounds_;
  Plan plan_;
  std::unique_ptr<BoundPlan> bound_;
  std::unique_ptr<Sampler> sampler_;
  std::unique_ptr<Sampler> second_;
  BufferPool* pool_ = nullptr;
  Dataset* second_dataset_ = nullptr;
  /// The first, unless the second has had a wrong answer.
  Dataset* suspect_ = nullptr;
  ClockWatch* clock_ = nullptr;
  std::vector<double> samples_us_;
  double shortest_us_ = 0;
  std::size_t rejected_ = 0;
  double spent_s_ = 0;
  std::vector<PassTime> passes_;
  std::vector<PassTime> stages_;
};

}  // namespace gpuprim
