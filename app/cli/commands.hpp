#pragma once

#include "campaign/options.hpp"

namespace gpuprim {

/// Nothing if help or the version was asked for, and printed. Throws InputError.
std::optional<Options> parse_options(const Names& arguments);

ExitCode devices_command(const Options& options);
ExitCode bench_command(const Options& options);
ExitCode run_command(const Options& options);
ExitCode check_command(const Options& options);
ExitCode capture_command(const Options& options);
ExitCode init_command(const Options& options);
ExitCode subgroups_command(const Options& options);
ExitCode tune_command(const Options& options);
ExitCode export_command(const Options& options);
ExitCode compare_command(const Options& options);
ExitCode ab_command(const Options& options);
ExitCode history_command(const Options& options);
ExitCode report_command(const Options& options);
ExitCode schema_command(const Options& options);

}  // namespace gpuprim
