#include "cli/output.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/errors.hpp"
#include "cli/commands.hpp"
#include "os/files.hpp"
#include "report/formats.hpp"

namespace gpuprim {

void check_outputs(const Options& options, const Names& inputs) {
  const auto own_ending = [&](const std::string& path) {
    return options.command == tune_command && lower_case(path).ends_with(".h");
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
  print(format_named(options.format).write(report));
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

ExitCode exit_code_for(const Report& report, const Options& options) {
  if (report.interrupted) return ExitCode::interrupted;
  const auto fails = [&](const Result& result) {
    return result.fails_the_run() ||
           (options.strict && !result.expected_to_fail && !result.warnings.empty());
  };
  if (std::ranges::any_of(report.results, fails)) return ExitCode::failed;
  if (report.comparisons) {
    const auto any = [&](const auto& counts) {
      return std::ranges::any_of(*report.comparisons, [&](const Judgement& each) {
        return !each.expected_to_fail && counts(each);
      });
    };
    if (any(std::mem_fn(&Judgement::is_broken))) return ExitCode::failed;
    if (any([&](const Judgement& each) {
          return each.verdict == Verdict::slower ||
                 (options.fail_inconclusive && each.verdict == Verdict::inconclusive);
        }))
      return ExitCode::regression;
  }
  const bool none_ran =
      !report.results.empty() && report.count(Status::skipped) == report.results.size();
  return none_ran ? ExitCode::no_device : ExitCode::fine;
}

}  // namespace gpuprim
