#include "campaign/output.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/errors.hpp"
#include "campaign/log.hpp"
#include "os/files.hpp"
#include "os/terminal.hpp"
#include "report/formats.hpp"
#include "report/outcome.hpp"

namespace gpuprim {
namespace {

void warn_of_unmatched(Names& warnings, const std::string& flag, const CaseList& list,
                       const Names& ids) {
  constexpr std::size_t most_named = 20;
  const std::vector<CaseList::Line> lines = list.unmatched(ids);
  for (std::size_t index = 0; index < std::min(lines.size(), most_named); ++index) {
    const auto& [glob, excuses, place] = lines[index];
    const std::string text =
        fmt::format("{}: {} matches no case", place.empty() ? flag : place, glob);
    log_warning(text);
    // A script may give one glob to several commands, and must keep passing under --strict.
    if (!place.empty()) add_distinct(warnings, text);
  }
  if (lines.size() <= most_named) return;
  warnings.push_back(
      fmt::format("{} more lines of {} match no case", lines.size() - most_named, flag));
  log_warning(warnings.back());
}

}  // namespace

void check_outputs(const Options& options, Names inputs) {
  for (const CaseList* list : {&options.expect_fail, &options.flaky})
    inputs.insert(inputs.end(), list->files().begin(), list->files().end());
  const auto own_ending = [&](const std::string& path) {
    return options.command_name == "tune" && lower_case(path).ends_with(".h");
  };
  for (const std::string& path : options.output_paths) {
    at_place("-o", [&] {
      if (!own_ending(path)) format_for_path(path);
      if (std::ranges::any_of(inputs,
                              [&](const auto& input) { return is_same_file(path, input); })) {
        throw InputError("{} is also an input, and would be overwritten", path);
      }
      require_writable(path);
    });
  }
}

void publish(const Report& report, const Options& options, const FileWriter& write_own) {
  Names problems;
  for (const std::string& path : options.output_paths) {
    try {
      const std::optional<std::string> own = write_own ? write_own(path) : std::nullopt;
      replace_file(path, {own ? *own : format_for_path(path).write(report)});
    } catch (const InputError& error) {
      problems.emplace_back(error.what());
    }
  }
  print(options.format == "table"
            ? styled_table(report, {terminal_width(stdout), wants_colour(stdout)})
            : format_named(options.format).write(report));
  if (!problems.empty()) throw InputError("{}", join(problems, "; "));
}

void print(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A reader such as `head` may stop early.
  if (!written && errno != EPIPE) {
    throw InputError("cannot write standard output: {}", std::generic_category().message(errno));
  }
}

void apply_rules(Report& report, const Options& options, const Names& ids) {
  report.strict = options.strict;
  report.fail_inconclusive = options.fail_inconclusive;
  warn_of_unmatched(report.warnings, "--expect-fail", options.expect_fail, ids);
  warn_of_unmatched(report.warnings, "--flaky", options.flaky, ids);
}

ExitCode exit_code_for(const Report& report) {
  switch (outcome_of(report).kind) {
    case Outcome::Kind::passed:
      return ExitCode::fine;
    case Outcome::Kind::regression:
      return ExitCode::regression;
    case Outcome::Kind::nothing_ran:
      return ExitCode::no_device;
    case Outcome::Kind::interrupted:
      return ExitCode::interrupted;
    case Outcome::Kind::failed:
      break;
  }
  return ExitCode::failed;
}

}  // namespace gpuprim
