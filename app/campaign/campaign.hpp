#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "campaign/checkpoint.hpp"
#include "campaign/job.hpp"
#include "campaign/log.hpp"

namespace gpuprim {

/// Where cases run, and what their results are called.
struct Venue {
  Runner* runner = nullptr;
  /// In place of the device's own key, if it is not empty.
  std::string key;
  Naming id_of = case_id;

  std::string device_key() const { return key.empty() ? runner->device().key : key; }
};

/// One run of a command that measures. It runs the cases that no earlier part has finished, runs
/// flaky ones again, and has each result on the disk at once. Several threads may measure.
class Campaign {
 public:
  /// Gives a failure its final form, before it is kept.
  using Amend = std::function<void(const Case&, Result&)>;

  /// The report has a device for each venue. Throws InputError if `--resume` cannot go on.
  Campaign(const Options& options, Job job, std::vector<Venue> venues);

  /// Returns the result of each case that has had more than `round` processes, or has failed or
  /// been skipped, and measures the others first. An interrupt leaves some out.
  std::vector<Result> measure(const Venue& venue, const Group& group, const Method& method,
                              ProgressBar& progress, std::uint32_t round = 0,
                              const Amend& amend = {});

  /// For `tune`, which measures for itself: what one class has come to.
  void add(const std::vector<Result>& results, const std::optional<Winner>& winner);
  const std::vector<Winner>& winners() const { return report_.winners; }

  /// Whether `--fail-fast` ends the run at this result.
  bool stops_at(const Result& result) const;

  /// With one result for each device and case.
  Report report() const;
  /// With this result alone.
  Report report_of(const Result& result) const;
  /// Writes the report, and returns the exit code.
  ExitCode finish(const Report& report, const Options& outputs, const FileWriter& write_own = {});

 private:
  using Key = std::pair<std::string, std::string>;

  std::optional<Result> finished(const Key& key, std::uint32_t round) const;
  void remember(const Result& result);
  void save(const Result& result);
  Result labelled(Result result, const Venue& venue, const Case& subject) const;

  const Options* options_;
  Job job_;
  std::vector<Venue> venues_;
  /// It guards the members below.
  mutable std::mutex mutex_;
  /// Its results are those of single processes.
  Report report_;
  Checkpoint checkpoint_;
  /// The places among those results, by device and id.
  std::multimap<Key, std::size_t> places_;
};

}  // namespace gpuprim
