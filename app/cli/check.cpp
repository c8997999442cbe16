#include <fmt/core.h>

#include <atomic>
#include <future>
#include <mutex>

#include "backends/backend.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "campaign/campaign.hpp"
#include "check/coverage.hpp"
#include "check/edge_cases.hpp"
#include "check/pace.hpp"
#include "check/shrink.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
#include "export/reproducer.hpp"
#include "os/files.hpp"
#include "primitives/catalogue.hpp"
#include "report/causes.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t most_default_jobs = 4;
/// A broken driver can fail everything, and each shrink runs dozens of cases.
constexpr std::size_t most_shrunk = 16;
constexpr double most_shrinking_s = 5;
/// A case that would take longer is left out, unless it is asked for.
constexpr double most_case_s = 10;
constexpr double most_case_s_when_full = 100;
/// From this size on, each input runs once.
constexpr std::uint64_t least_large_size = 1 << 20;

struct Failure {
  Case subject;
  Result result;
};

/// Runs the series in several workers at once, which nothing timed could do.
class Checker {
 public:
  Checker(const Options& options, Campaign& campaign, std::vector<Series> all)
      : options_(&options),
        campaign_(&campaign),
        all_(std::move(all)),
        progress_(case_count(all_)) {
    method_ = options.method;
    method_.depth = Method::Depth::correctness;
  }

  void run(Runner& first) {
    const auto jobs = std::clamp<std::size_t>(
        all_.size(), 1, options_->jobs.value_or(std::min(core_count(), most_default_jobs)));
    // A reference takes more processor time in all when it is spread over several threads.
    method_.cores = ceil_div(core_count(), jobs);
    std::vector<std::future<void>> others;
    for (std::size_t job = 1; job < jobs; ++job) {
      others.push_back(std::async(std::launch::async, [&] { work_in_own_worker(); }));
    }
    work(first);
    for (std::future<void>& other : others) other.get();
  }

  /// Adds what the run has and has not covered.
  void describe(Report& report) const {
    report.stopped_early = has_stopped_ && case_count(all_) > finished_;
    coverage_.describe(report);
  }

  /// A failure at a value that the shaders were never meant for is mended in the manifest.
  void advise_on_manifests() const {
    for (const auto& [manifest, axes] : open_axes_) {
      log_note(fmt::format(
          "{} does not limit {}, so check tried other values than the default. If the shaders "
          "take only some, list those under \"supports\"",
          manifest, join(names_from(axes))));
    }
  }

 private:
  void work_in_own_worker() {
    std::optional<Runner> runner;
    try {
      runner.emplace(options_->launch);
    } catch (const std::exception&) {
      return;  // the device may take only one process; the first worker then does it all
    }
    work(*runner);
  }

  void work(Runner& runner) {
    const auto examine = [&](const Case& subject, Result& failure) {
      const std::size_t number = number_of_new_cause(failure);
      if (number == 0) return;
      Failure smallest{subject, failure};
      if (number <= most_shrunk && failure.status == Status::wrong && subject.table.hash.empty())
        smallest = shrink(runner, subject, failure);
      if (!options_->folder.empty()) failure.reproducer = save_reproducer(runner, smallest);
    };
    for (std::size_t index = next_++; index < all_.size(); index = next_++) {
      Pace pace;
      for (const Case& subject : all_[index]) {
        if (leaves_out(subject, pace)) continue;
        const std::optional<Result> result =
            has_stopped_ ? std::nullopt : run_case(runner, subject, pace, examine);
        if (!result) return;
        take_note(subject, *result);
        // Each further size would cost another timeout.
        if (result->status == Status::timeout) break;
      }
    }
  }

  void take_note(const Case& subject, const Result& result) {
    if (campaign_->stops_at(result)) has_stopped_ = true;
    const std::scoped_lock lock(mutex_);
    ++finished_;
    coverage_.add(result, subject.valid_count(), may_limit_sizes(subject));
    if (!is_failure(result.status)) return;
    causes_.insert(cause_of(result));  // it may have come from an earlier part
    note_open_axes(subject);
  }

  bool may_limit_sizes(const Case& subject) const {
    return subject.source->domain.may_be_slow && !options_->sweeps.contains("n");
  }

  bool leaves_out(const Case& subject, const Pace& pace) {
    const double limit = options_->full ? most_case_s_when_full : most_case_s;
    if (!may_limit_sizes(subject) || pace.seconds_for(subject.n()) <= limit) return false;
    progress_.advance();
    const std::scoped_lock lock(mutex_);
    ++finished_;
    coverage_.add_too_slow(subject.primitive->name, subject.n());
    return true;
  }

  /// Nothing after an interrupt.
  std::optional<Result> run_case(Runner& runner, const Case& subject, Pace& pace,
                                 const Campaign::Amend& examine) {
    const Stopwatch stopwatch;
    const std::vector<Result> results =
        campaign_->measure({&runner}, {subject}, method_for(subject), progress_, 0, examine);
    if (results.empty()) return std::nullopt;
    if (results.front().status == Status::pass) pace.record(subject.n(), stopwatch.seconds());
    return results.front();
  }

  Method method_for(const Case& subject) const {
    Method method = method_;
    const bool is_large = subject.source->domain.may_be_slow && subject.n() >= least_large_size;
    if (is_large && !method.require_repeatable && !method.samples) method.samples = 0;
    return method;
  }

  /// Counts from 1, and is 0 if an earlier failure had the same cause.
  std::size_t number_of_new_cause(const Result& failure) {
    const std::scoped_lock lock(mutex_);
    return causes_.insert(cause_of(failure)).second ? causes_.size() : 0;
  }

  void note_open_axes(const Case& subject) {
    for (const std::string& axis : axes_left_open(subject)) {
      if (!options_->sweeps.contains(axis)) open_axes_[subject.values.at("kernel")].insert(axis);
    }
  }

  /// Adds what it finds to `result`.
  Failure shrink(Runner& runner, const Case& subject, Result& result) const {
    std::optional<Failure> smallest;
    const Stopwatch stopwatch;
    const std::uint64_t size = shrink_size(subject.valid_count(), [&](std::uint64_t items) {
      if (interrupted() || stopwatch.seconds() > most_shrinking_s) return false;
      const Case smaller = resized(subject, items);
      const std::vector<Result> tried = runner.measure({smaller}, method_);
      const bool fails = !tried.empty() && tried.front().status == Status::wrong;
      if (fails) smallest = {smaller, tried.front()};
      return fails;
    });
    if (!smallest) return {subject, result};
    result.message.erase(result.message.rfind(repeat_lead));
    result.message += fmt::format("{}{} items: {}", shrink_lead, size, smallest->result.message);
    result.command = smallest->result.command;
    return *smallest;
  }

  /// Returns its folder, or an empty name if the failure is one that no program can repeat.
  std::string save_reproducer(Runner& runner, Failure failure) const {
    try {
      const Package package =
          package_for(failure.subject, "kernels", runner, *options_, guard_bytes);
      Method method = method_;
      method.evidence_dir = new_reproducer_folder(options_->folder, failure.result);
      // A hang would cost another timeout, and has no outputs to keep.
      if (failure.result.status != Status::timeout && !interrupted()) {
        const std::vector<Result> again = runner.measure({failure.subject}, method);
        if (!again.empty() && is_failure(again.front().status)) failure.result = again.front();
      }
      write_reproducer(method.evidence_dir, package, campaign_->report_of(failure.result),
                       1 + method.samples.value_or(1));
      return method.evidence_dir;
    } catch (const std::runtime_error& error) {
      log_warning(fmt::format("--save: {} has no reproducer: {}", failure.result.id, error.what()));
      return "";
    }
  }

  const Options* options_;
  Campaign* campaign_;
  Method method_;
  std::vector<Series> all_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> has_stopped_ = false;
  /// It guards the members below.
  std::mutex mutex_;
  std::set<std::string> causes_;
  std::size_t finished_ = 0;
  Coverage coverage_;
  /// By manifest: the axes that it leaves open, where a failed case did not have the default.
  std::map<std::string, std::set<std::string>> open_axes_;
  ProgressBar progress_;
};

/// `--full` adds to the usual cases, so that one list of known failures serves both.
Trials all_trials(const std::vector<Case>& bases, const Target& target, const Options& options) {
  CheckScope scope;
  for (const auto& sweep : options.sweeps) scope.fixed.insert(sweep.first);
  Trials all;
  std::set<std::string> ids;
  const auto add = [&](const Case& base) {
    Trials trials = trials_for(base, target, scope);
    if (scope.full == options.full) {
      for (const std::string& part : trials.left_out) add_distinct(all.left_out, part);
    }
    for (Series& series : trials.series) {
      std::erase_if(series,
                    [&](const Case& subject) { return !ids.insert(case_id(subject)).second; });
      if (!series.empty()) all.series.push_back(std::move(series));
    }
    require_few_cases(ids.size());
  };
  std::ranges::for_each(bases, add);
  scope.full = options.full;
  if (scope.full) std::ranges::for_each(bases, add);
  return all;
}

}  // namespace

ExitCode check_command(const Options& options) {
  const std::vector<Case> bases = expand(experiments_from_flags(options, primitive_names()));
  check_before_running(options, {bases});
  defer_interrupts();
  Runner runner(options.launch);
  Trials trials = all_trials(bases, target_of(runner, options), options);
  Job job;
  job.add(trials.series);
  std::vector<Series> all = select_cases(std::move(trials.series), options.selection);
  if (options.dry_run) return list_cases(all);
  if (!options.folder.empty()) {
    make_directories(options.folder);
    require_writable(options.folder + "/example.c");
  }

  Campaign campaign(options, std::move(job), {{&runner}});
  Report report;
  {
    Checker checker(options, campaign, std::move(all));
    checker.run(runner);
    checker.advise_on_manifests();
    report = campaign.report();
    report.left_out = trials.left_out;
    checker.describe(report);
  }
  return campaign.finish(report, options);
}

}  // namespace gpuprim
