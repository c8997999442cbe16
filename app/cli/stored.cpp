// The commands that read results files.
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "gate/history.hpp"
#include "report/formats.hpp"
#include "report/merge.hpp"

namespace gpuprim {
namespace {

/// Marks those that `--expect-fail` names, and adds their ids to `ids`.
template <class Item>
void mark_expected(std::vector<Item>& items, const Options& options, Names& ids) {
  for (Item& item : items) {
    item.expected_to_fail = item.expected_to_fail || options.expect_fail.has(item.id);
    ids.push_back(item.id);
  }
}

}  // namespace

ExitCode compare_command(const Options& options) {
  check_outputs(options, options.operands);
  Report base = read_report(options.operands.at(0));
  Report latest = read_report(options.operands.at(1));
  Names ids;
  mark_expected(latest.results, options, ids);
  Report report = compare(std::move(base), std::move(latest), options.gate);
  mark_expected(*report.comparisons, options, ids);
  apply_rules(report, options, ids);
  publish(report, options);
  return exit_code_for(report);
}

ExitCode history_command(const Options& options) {
  check_outputs(options, options.operands);
  std::vector<StoredReport> stored;
  stored.reserve(options.operands.size());
  for (const std::string& path : options.operands) stored.push_back({path, read_report(path)});
  Report report = history_of(std::move(stored), options.selection, options.gate.margins);
  Names ids;
  mark_expected(*report.trends, options, ids);
  apply_rules(report, options, ids);
  publish(report, options);
  return exit_code_for(report);
}

ExitCode report_command(const Options& options) {
  check_outputs(options, options.operands);
  std::vector<Report> reports;
  reports.reserve(options.operands.size());
  for (const std::string& path : options.operands) reports.push_back(read_report(path));
  Report merged = merge(std::move(reports));
  merged.strict = merged.strict || options.strict;
  publish(merged, options);
  return options.is_gate ? exit_code_for(merged) : ExitCode::fine;
}

}  // namespace gpuprim
