#pragma once

#include <string>

#include "cli/options.hpp"
#include "report/report.hpp"

namespace gpuprim {

/// Refuses, before any measuring, an output path that could not be written or is one of `inputs`.
void check_outputs(const Options& options, const Names& inputs = {});

/// Writes standard output and every file. One that fails does not stop the others.
void publish(const Report& report, const Options& options);
void print(const std::string& text);

ExitCode exit_code_for(const Report& report, const Options& options);

}  // namespace gpuprim
