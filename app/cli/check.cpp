#include <fmt/core.h>

#include <atomic>
#include <future>
#include <mutex>

#include "backends/backend.hpp"
#include "base/parallel.hpp"
#include "check/edge_cases.hpp"
#include "check/shrink.hpp"
#include "cli/campaign.hpp"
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

  /// Whether `--fail-fast` left any case out.
  bool stopped_early() const { return has_stopped_ && case_count(all_) > finished_; }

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
      for (const Case& subject : all_[index]) {
        if (has_stopped_) return;
        const std::vector<Result> results =
            campaign_->measure({&runner}, {subject}, method_, progress_, 0, examine);
        if (results.empty()) return;
        const Result& result = results.front();
        if (campaign_->stops_at(result)) has_stopped_ = true;
        const std::scoped_lock lock(mutex_);
        ++finished_;
        if (!is_failure(result.status)) continue;
        causes_.insert(cause_of(result));  // it may have come from an earlier part
        note_open_axes(subject);
        // Each further size would cost another timeout.
        if (result.status == Status::timeout) break;
      }
    }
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
    const std::uint64_t size = shrink_size(subject.valid_count(), [&](std::uint64_t items) {
      if (interrupted()) return false;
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
  /// By manifest: the axes that it leaves open, where a failed case did not have the default.
  std::map<std::string, std::set<std::string>> open_axes_;
  ProgressBar progress_;
};

/// `--full` adds to the usual cases, so that one list of known failures serves both.
std::vector<Series> all_series(const std::vector<Case>& bases, const Target& target,
                               const Options& options) {
  CheckScope scope;
  for (const auto& sweep : options.sweeps) scope.fixed.insert(sweep.first);
  std::vector<Series> all;
  std::set<std::string> ids;
  const auto add = [&](const Case& base) {
    for (Series& series : series_to_check(base, target, scope)) {
      std::erase_if(series,
                    [&](const Case& subject) { return !ids.insert(case_id(subject)).second; });
      if (!series.empty()) all.push_back(std::move(series));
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
  std::vector<Series> all = all_series(bases, target_of(runner, options), options);
  Job job;
  job.add(all);
  all = select_cases(std::move(all), options.selection);
  if (options.dry_run) return list_cases(all);
  if (!options.folder.empty()) {
    make_directories(options.folder);
    require_writable(options.folder + "/example.c");
  }

  Campaign campaign(options, std::move(job), {{&runner}});
  bool stopped_early = false;
  {
    Checker checker(options, campaign, std::move(all));
    checker.run(runner);
    stopped_early = checker.stopped_early();
    checker.advise_on_manifests();
  }
  Report report = campaign.report();
  report.stopped_early = stopped_early;
  return campaign.finish(report, options);
}

}  // namespace gpuprim
