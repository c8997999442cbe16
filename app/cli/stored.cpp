// The commands that read results files.
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "report/formats.hpp"
#include "report/merge.hpp"

namespace gpuprim {

ExitCode compare_command(const Options& options) {
  check_outputs(options, options.operands);
  const Report base = read_report(options.operands.at(0));
  Report latest = read_report(options.operands.at(1));
  for (Result& result : latest.results) {
    result.expected_to_fail =
        result.expected_to_fail || matches_any(options.expect_fail, result.id);
  }
  Report report = compare(base, std::move(latest), options.gate);
  for (Judgement& judgement : *report.comparisons) {
    judgement.expected_to_fail =
        judgement.expected_to_fail || matches_any(options.expect_fail, judgement.id);
  }
  publish(report, options);
  report.interrupted = false;  // that run was, not this one: its lost cases are `missing`
  return exit_code_for(report, options);
}

ExitCode report_command(const Options& options) {
  check_outputs(options, options.operands);
  std::vector<Report> reports;
  reports.reserve(options.operands.size());
  for (const std::string& path : options.operands) reports.push_back(read_report(path));
  publish(merge(std::move(reports)), options);
  return ExitCode::fine;
}

}  // namespace gpuprim
