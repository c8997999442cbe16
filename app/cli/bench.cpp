#include <span>

#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "experiment/expand.hpp"

namespace gpuprim {
namespace {

/// Returns false if `--fail-fast` left any case out.
bool measure_all(Runner& runner, const std::vector<Group>& groups, const Options& options,
                 std::vector<Result>& results) {
  Method method = options.method;
  if (options.launch.setup.sanitize) method.depth = Method::Depth::untimed;
  const std::uint32_t processes = options.repeat.value_or(1);
  ProgressBar progress(case_count(groups) * processes);
  const auto stops = [&](const Result& result) { return stops_the_run(result, options); };
  std::size_t judged = 0;
  for (std::uint32_t process = 0; process < processes; ++process) {
    if (process > 0) runner.retire_worker();
    for (const Group& group : groups) {
      if (std::ranges::any_of(std::span(results).subspan(judged), stops)) return false;
      judged = results.size();
      measure_groups(runner, {group}, method, progress, results);
    }
  }
  return true;
}

ExitCode benchmark(const ExperimentSet& set, const Options& options) {
  const std::vector<Group> groups = select_groups(expand(set), options.selection);
  check_before_running(options, groups);
  if (options.dry_run) return list_cases(groups);

  defer_interrupts();
  Runner runner(options.launch);
  Report report = start_report(runner);
  report.name = set.name;
  report.stopped_early = !measure_all(runner, groups, options, report.results);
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
