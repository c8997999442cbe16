#pragma once

// What the commands that run cases share.

#include <vector>

#include "check/edge_cases.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "report/report.hpp"

namespace gpuprim {

/// The primitives of the command line, or `fallback`, with its axes.
ExperimentSet experiments_from_flags(const Options& options, const Names& fallback = {});
ExperimentSet experiments_from_file(const Options& options);

/// Refuses what can be refused without a device: output paths, the profile, `--save`.
void check_before_running(const Options& options, const std::vector<Group>& groups);
ExitCode list_cases(const std::vector<Group>& groups);

Target target_of(const Runner& runner, const Options& options);

/// A report with no results yet. Says once, on standard error, if the device is not a GPU.
Report start_report(const Runner& runner);

/// Adds the groups' results to `results`, until they are done or the run is interrupted.
void measure_groups(Runner& runner, const std::vector<Group>& groups, const Method& method,
                    ProgressBar& progress, std::vector<Result>& results);

/// Whether `--fail-fast` ends the run at this result.
bool stops_the_run(const Result& result, const Options& options);

/// Completes the results with what the options and their neighbours say of them.
void finish_report(Report& report, const Options& options);

}  // namespace gpuprim
