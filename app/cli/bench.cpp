#include "campaign/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "experiment/expand.hpp"

namespace gpuprim {
namespace {

/// Returns false if `--fail-fast` left any case out.
bool measure_all(Campaign& campaign, Runner& runner, const std::vector<Group>& groups,
                 const Options& options) {
  const std::uint32_t processes = options.repeat.value_or(1);
  ProgressBar progress(case_count(groups) * processes);
  const auto stops = [&](const Result& result) { return campaign.stops_at(result); };
  bool has_stopped = false;
  for (std::uint32_t process = 0; process < processes; ++process) {
    if (process > 0) runner.retire_worker();
    for (const Group& group : groups) {
      if (has_stopped) return false;
      has_stopped = std::ranges::any_of(
          campaign.measure({&runner}, group, options.method, progress, process), stops);
    }
  }
  return true;
}

ExitCode benchmark(const ExperimentSet& set, const Options& options) {
  std::vector<Group> groups = select_groups(expand(set));
  Job job{set.name};
  job.add(groups);
  groups = select_cases(std::move(groups), options.selection);
  check_before_running(options, groups);
  if (options.dry_run) return list_cases(groups);

  defer_interrupts();
  Runner runner(options.launch);
  Campaign campaign(options, std::move(job), {{&runner}});
  const bool is_whole = measure_all(campaign, runner, groups, options);
  Report report = campaign.report();
  report.stopped_early = !is_whole;
  return campaign.finish(report, options);
}

}  // namespace

ExitCode bench_command(const Options& options) {
  return benchmark(experiments_from_flags(options), options);
}

ExitCode run_command(const Options& options) {
  return benchmark(experiments_from_file(options), options);
}

}  // namespace gpuprim
