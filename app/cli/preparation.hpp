#pragma once

// What the commands that run cases do before they run any.

#include <vector>

#include "campaign/options.hpp"
#include "check/edge_cases.hpp"
#include "export/package.hpp"

namespace gpuprim {

/// The primitives of the command line, or `fallback`, with its axes.
ExperimentSet experiments_from_flags(const Options& options, const Names& fallback = {});
ExperimentSet experiments_from_file(const Options& options);

/// Refuses what can be refused without a device: output paths, the profile, `--save`.
void check_before_running(const Options& options, const std::vector<Group>& groups);
ExitCode list_cases(const std::vector<Group>& groups);

Target target_of(const Runner& runner, const Options& options);
/// The case as the runner's worker plans and compiles it, in one variant with one tier.
Package package_for(const Case& subject, const std::string& name, const Runner& runner,
                    const Options& options, std::uint64_t guard);

/// Throws InputError for the simulator.
void require_real_device(const Runner& runner, std::string_view command);

}  // namespace gpuprim
