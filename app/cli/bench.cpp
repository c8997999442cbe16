#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "experiment/expand.hpp"

namespace gpuprim {
namespace {

ExitCode benchmark(const ExperimentSet& set, const Options& options) {
  const std::vector<Group> groups = select_groups(expand(set), options.selection);
  check_before_running(options, groups);
  if (options.dry_run) return list_cases(groups);

  defer_interrupts();
  Runner runner(options.launch);
  Report report = start_report(runner);
  report.name = set.name;
  {
    const std::uint32_t processes = options.repeat.value_or(1);
    ProgressBar progress(case_count(groups) * processes);
    for (std::uint32_t process = 0; process < processes; ++process) {
      if (process > 0) runner.retire_worker();
      measure_groups(runner, groups, options.method, progress, report.results);
    }
  }
  report.devices = {runner.device()};
  report.results = combine_by_id(std::move(report.results));
  finish_report(report, options);
  publish(report, options);
  return exit_code_for(report, options);
}

}  // namespace

ExitCode bench_command(const Options& options) {
  return benchmark(experiments_from_flags(options), options);
}

ExitCode run_command(const Options& options) {
  return benchmark(experiments_from_file(options), options);
}

}  // namespace gpuprim
