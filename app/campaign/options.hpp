#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "capture/launch.hpp"
#include "experiment/experiment.hpp"
#include "experiment/selection.hpp"
#include "gate/case_list.hpp"
#include "gate/compare.hpp"
#include "measure/runner.hpp"

namespace gpuprim {

enum class ExitCode : std::uint8_t {
  fine = 0,
  failed = 1,
  bad_input = 2,
  no_device = 3,
  regression = 4,
  interrupted = 130,
};

/// What sets one side of `ab` apart.
struct SideOptions {
  std::string executable;
  Environment environment;
  Sweeps sweeps;
};

/// The command line, parsed and checked.
struct Options {
  ExitCode (*command)(const Options&) = nullptr;
  /// As it was given, and the command's name.
  std::string command_line;
  std::string command_name;
  /// The primitives or the files that follow the command.
  Names operands;
  Sweeps sweeps;

  Launch launch;
  Method method;
  std::optional<std::uint32_t> repeat;

  /// For `capture`: what to record, and the primitives to look for.
  capture::Limits limits;
  Names sought;

  /// For `init`.
  Params macros;
  Names include_dirs;

  /// The folder that `export` or `check --save` writes, and the name of an export.
  std::string folder;
  std::string export_name;
  /// What `export --for` lists.
  Names audience;

  bool full = false;
  std::optional<std::uint32_t> jobs;
  double budget_s = 60;

  std::array<SideOptions, 2> sides;
  GateRules gate;
  bool fail_inconclusive = false;

  Selection selection;
  CaseList expect_fail{/*has_kinds=*/true};
  CaseList flaky{/*has_kinds=*/false};
  bool dry_run = false;
  bool strict = false;
  bool fail_fast = false;

  Params labels;
  bool resume = false;
  /// For `report`: whether the merged runs decide the exit code.
  bool is_gate = false;

  Names output_paths;
  std::string format = "table";
};

}  // namespace gpuprim
