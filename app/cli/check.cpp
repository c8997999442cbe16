#include <fmt/core.h>

#include <atomic>
#include <future>
#include <mutex>

#include "base/parallel.hpp"
#include "check/edge_cases.hpp"
#include "check/shrink.hpp"
#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t most_default_jobs = 4;
constexpr int most_shrunk = 3;

/// Runs the series in several workers at once, which nothing timed could do.
class Checker {
 public:
  Checker(const Options& options, std::vector<Series> all)
      : options_(&options),
        all_(std::move(all)),
        results_(all_.size()),
        progress_(case_count(all_)) {
    method_ = options.method;
    method_.depth = Method::Depth::correctness;
  }

  std::vector<Result> run(Runner& first) {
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
    std::vector<Result> results;
    for (std::vector<Result>& series : results_)
      std::ranges::move(series, std::back_inserter(results));
    return results;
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
    for (std::size_t index = next_++; index < all_.size(); index = next_++) {
      bool has_failed = false;
      for (const Case& subject : all_[index]) {
        std::vector<Result> results = interrupted() || has_stopped_
                                          ? std::vector<Result>()
                                          : runner.measure({subject}, method_);
        if (results.empty()) return;
        Result& result = results_[index].emplace_back(std::move(results.front()));
        if (stops_the_run(result, *options_)) has_stopped_ = true;
        if (result.status == Status::wrong && !std::exchange(has_failed, true) &&
            shrunk_++ < most_shrunk) {
          shrink(runner, subject, result);
        }
        const std::scoped_lock lock(progress_mutex_);
        if (is_failure(result.status)) note_open_axes(subject);
        progress_.show(result.id);
        progress_.advance();
        ++finished_;
        // Each further size would cost another timeout.
        if (result.status == Status::timeout) break;
      }
    }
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
    result.message += fmt::format("; shrunk to {} items: {}", size, smallest->message);
    result.command = smallest->command;
  }

  const Options* options_;
  Method method_;
  std::vector<Series> all_;
  std::vector<std::vector<Result>> results_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<int> shrunk_ = 0;
  std::atomic<bool> has_stopped_ = false;
  /// It guards the members below.
  std::mutex progress_mutex_;
  std::size_t finished_ = 0;
  /// By manifest: the axes that it leaves open, where a failed case did not have the default.
  std::map<std::string, std::set<std::string>> open_axes_;
  ProgressBar progress_;
};

std::vector<Series> chosen_series(const std::vector<Case>& bases, const Target& target,
                                  const Options& options) {
  CheckScope scope{.full = options.full};
  for (const auto& sweep : options.sweeps) scope.fixed.insert(sweep.first);
  std::vector<Series> all;
  std::set<std::string> ids;
  for (const Case& base : bases) {
    for (Series& series : series_to_check(base, target, scope)) {
      std::erase_if(series,
                    [&](const Case& subject) { return !ids.insert(case_id(subject)).second; });
      all.push_back(std::move(series));
    }
    require_few_cases(ids.size());
  }
  return select_cases(std::move(all), options.selection);
}

}  // namespace

ExitCode check_command(const Options& options) {
  const std::vector<Case> bases = expand(experiments_from_flags(options, primitive_names()));
  check_before_running(options, {bases});
  defer_interrupts();
  Runner runner(options.launch);
  std::vector<Series> all = chosen_series(bases, target_of(runner, options), options);
  if (options.dry_run) return list_cases(all);

  Report report = start_report(runner);
  {
    Checker checker(options, std::move(all));
    report.results = checker.run(runner);
    report.stopped_early = checker.stopped_early();
    checker.advise_on_manifests();
  }
  finish_report(report, options);
  publish(report, options);
  return exit_code_for(report, options);
}

}  // namespace gpuprim
