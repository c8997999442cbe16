#include <fmt/core.h>

#include <atomic>
#include <future>
#include <mutex>

#include "base/parallel.hpp"
#include "check/edge_cases.hpp"
#include "check/shrink.hpp"
#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
#include "primitives/catalogue.hpp"
#include "report/causes.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t most_default_jobs = 4;
/// A broken driver can fail everything, and each shrink runs dozens of cases.
constexpr std::size_t most_shrunk = 16;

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
      if (is_first_of_its_cause(failure) && failure.status == Status::wrong)
        shrink(runner, subject, failure);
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

  bool is_first_of_its_cause(const Result& failure) {
    const std::scoped_lock lock(mutex_);
    return causes_.insert(cause_of(failure)).second && causes_.size() <= most_shrunk;
  }

  void note_open_axes(const Case& subject) {
    for (const std::string& axis : axes_left_open(subject)) {
      if (!options_->sweeps.contains(axis)) open_axes_[subject.values.at("kernel")].insert(axis);
    }
  }

  void shrink(Runner& runner, const Case& subject, Result& result) const {
    std::optional<Result> smallest;
    const std::uint64_t size = shrink_size(subject.valid_count(), [&](std::uint64_t items) {
      if (interrupted()) return false;
      const std::vector<Result> tried = runner.measure({resized(subject, items)}, method_);
      const bool fails = !tried.empty() && tried.front().status == Status::wrong;
      if (fails) smallest = tried.front();
      return fails;
    });
    if (!smallest) return;
    result.message.erase(result.message.rfind(repeat_lead));
    result.message += fmt::format("{}{} items: {}", shrink_lead, size, smallest->message);
    result.command = smallest->command;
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
