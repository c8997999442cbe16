// The commands that read results files.
#include "base/errors.hpp"
#include "campaign/job.hpp"
#include "campaign/output.hpp"
#include "cli/commands.hpp"
#include "gate/history.hpp"
#include "gate/merge.hpp"
#include "os/files.hpp"
#include "report/formats.hpp"
#include "report/journal.hpp"

namespace gpuprim {
namespace {

template <class Item>
void add_ids(Names& ids, const std::vector<Item>& items) {
  for (const Item& item : items) ids.push_back(item.id);
}

/// With a warning if the file is older than a run that was meant to replace it.
Report read_operand(const std::string& path, const Options& options) {
  Report report = read_report(path);
  const std::string journal = path + std::string(journal_ending);
  if (!report.interrupted && has_content(journal) && !has(options.operands, journal))
    report.warnings.push_back(
        fmt::format("{} may be stale: the run in {} has not finished", path, journal));
  return report;
}

/// A file with a wrong date would pass for the newest run, and hide what the real one found.
void require_credible_dates(const Report& report) {
  for (const Run& run : report.runs) {
    std::string form = run.started;
    std::ranges::replace_if(form, [](char each) { return each >= '0' && each <= '9'; }, '0');
    if (!form.empty() && !form.starts_with("0000-00-00"))
      throw InputError("'started' is {}, which is not an ISO 8601 time", in_quotes(run.started));
    if (run.started > utc_time(24))
      throw InputError("'started' is {}, which is in the future; correct it, or remove the file",
                       run.started);
  }
}

}  // namespace

ExitCode compare_command(const Options& options) {
  check_outputs(options, options.operands);
  Report base = read_report(options.operands.at(0));
  Report latest = read_operand(options.operands.at(1), options);
  Report report = compare(std::move(base), std::move(latest), options.gate);
  excuse_verdicts(report, options.expect_fail);
  Names ids;
  add_ids(ids, report.results);
  add_ids(ids, *report.comparisons);
  apply_rules(report, options, ids);
  publish(report, options);
  return exit_code_for(report);
}

ExitCode history_command(const Options& options) {
  check_outputs(options, options.operands);
  std::vector<StoredReport> stored;
  stored.reserve(options.operands.size());
  Names ids;
  for (const std::string& path : options.operands) {
    stored.push_back({path, read_report(path)});
    at_place(path, [&] { require_credible_dates(stored.back().report); });
    add_ids(ids, stored.back().report.results);
  }
  Report report =
      history_of(std::move(stored), options.selection, options.gate.margins, options.expect_fail);
  add_ids(ids, *report.trends);
  apply_rules(report, options, ids);
  publish(report, options);
  return exit_code_for(report);
}

ExitCode report_command(const Options& options) {
  check_outputs(options, options.operands);
  std::vector<Report> reports;
  reports.reserve(options.operands.size());
  for (const std::string& path : options.operands) reports.push_back(read_operand(path, options));
  Report merged = merge(std::move(reports));
  merged.strict = merged.strict || options.strict;
  if (options.is_gate && merged.results.empty() && !merged.trends)
    add_distinct(merged.gaps, "there are no cases");
  publish(merged, options);
  return options.is_gate ? exit_code_for(merged) : ExitCode::fine;
}

}  // namespace gpuprim
