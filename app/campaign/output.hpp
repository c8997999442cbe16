#pragma once

#include <functional>
#include <optional>
#include <string>

#include "campaign/options.hpp"
#include "report/report.hpp"

namespace gpuprim {

/// Refuses, before any measuring, an output path that could not be written or is one of `inputs`.
void check_outputs(const Options& options, Names inputs = {});

/// A command's own content for a path, in place of the report.
using FileWriter = std::function<std::optional<std::string>(const std::string& path)>;

/// Writes standard output and every file. One that fails does not stop the others.
void publish(const Report& report, const Options& options, const FileWriter& write_own = {});
void print(const std::string& text);

/// Adds the options that decide what fails the report. A line of `--expect-fail` or `--flaky` that
/// matches none of `ids` becomes a warning.
void apply_rules(Report& report, const Options& options, const Names& ids);

ExitCode exit_code_for(const Report& report);

}  // namespace gpuprim
