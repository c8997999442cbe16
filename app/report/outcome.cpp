#include "report/outcome.hpp"

#include <fmt/core.h>

#include <functional>
#include <map>

namespace gpuprim {
namespace {

using enum Outcome::Kind;
using enum Outcome::Tone;

Outcome failure(const std::string& reason) { return {failed, bad, "Failed", reason}; }
Outcome incomplete(const std::string& reason) { return {failed, bad, "Incomplete", reason}; }

std::string some_of(std::size_t some, std::size_t all) {
  return fmt::format("{} of {}", some, counted(all, "case"));
}

/// Such as "1 wrong, 2 timeout".
std::string tally(const Names& kinds) {
  std::map<std::string, std::size_t> counts;
  for (const std::string& kind : kinds) ++counts[kind];
  Names parts;
  for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} {}", count, kind));
  return join(parts);
}

/// Such as "3 expected failures (1 wrong, 2 timeout)". Empty if there are none.
std::string expected_failures(const Report& report, const std::vector<Judgement>& verdicts) {
  Names kinds;
  for (const Result& result : report.results) {
    if (result.is_expected_failure()) kinds.emplace_back(name_of(result.status));
  }
  for (const Judgement& each : verdicts) {
    const bool is_counted = each.verdict == Verdict::failed && !report.trends;
    if (each.verdict <= Verdict::slower && !is_counted) kinds.emplace_back(name_of(each.verdict));
  }
  if (kinds.empty()) return "";
  return fmt::format("{} ({})", counted(kinds.size(), "expected failure"), tally(kinds));
}

/// The commonest reason that the inconclusive verdicts give, after a colon.
std::string doubt_in(const std::vector<Judgement>& verdicts) {
  std::map<std::string, std::size_t> counts;
  for (const Judgement& each : verdicts) {
    if (each.verdict == Verdict::inconclusive) ++counts[each.message];
  }
  const std::string& reason =
      std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
  return reason.empty() ? "" : ": " + reason;
}

/// A sentence, with a space before it, if cases that work now did not in earlier runs.
std::string earlier_failures(const Report& report) {
  if (!report.trends) return "";
  Names kinds;
  for (const Trend& trend : *report.trends) {
    if (trend.verdict == Verdict::failed) continue;
    for (const TrendFailure& each : trend.failures) kinds.push_back(each.status);
  }
  if (kinds.empty()) return "";
  return fmt::format(" Earlier runs had {} ({}).", counted(kinds.size(), "failure"), tally(kinds));
}

std::optional<Outcome> failed_results(const Report& report) {
  const auto& results = report.results;
  if (const std::size_t count = std::ranges::count_if(results, &Result::fails_the_run);
      count != 0) {
    const auto wrong = std::ranges::count_if(results, [](const Result& result) {
      return result.fails_the_run() && result.status == Status::wrong;
    });
    return failure(fmt::format("{} {}.", some_of(count, results.size()),
                               wrong == 0 ? "crashed, hung or had an error"
                               : static_cast<std::size_t>(wrong) == count
                                   ? "gave a wrong answer"
                                   : "gave a wrong answer or none"));
  }
  if (!report.strict) return std::nullopt;
  if (const auto count = std::ranges::count_if(results, &Result::is_unexpected_pass); count != 0)
    return failure(
        fmt::format("{} passed unexpectedly, which --strict counts.", counted(count, "case")));
  const auto is_warned = [](const Result& result) {
    return !result.expected_to_fail && !result.warnings.empty();
  };
  if (!report.warnings.empty() || std::ranges::any_of(results, is_warned))
    return failure("there is a warning, which --strict counts.");
  return std::nullopt;
}

std::optional<Outcome> failed_verdicts(const Report& report, std::vector<Judgement> verdicts) {
  const std::size_t all = verdicts.size();
  std::erase_if(verdicts, std::mem_fn(&Judgement::expected_to_fail));
  if (const auto broken = std::ranges::count_if(verdicts, &Judgement::is_broken); broken != 0)
    return failure(some_of(broken, all) + " failed or went missing.");
  const auto unclear = std::ranges::count(verdicts, Verdict::inconclusive, &Judgement::verdict);
  const std::string doubt = unclear == 0 ? "" : doubt_in(verdicts);
  std::erase_if(verdicts, [](const Judgement& each) { return each.verdict != Verdict::slower; });
  if (!verdicts.empty()) {
    const Judgement worst = std::ranges::max(verdicts, {}, &Judgement::ratio);
    return Outcome{
        regression, bad, "Slower",
        fmt::format("{} got slower. The worst is {}, at {}.", some_of(verdicts.size(), all),
                    worst.id, change_text(worst.ratio.value_or(1)))};
  }
  if (unclear == 0 || !report.fail_inconclusive) return std::nullopt;
  return Outcome{
      regression, bad, "Inconclusive",
      some_of(unclear, all) + " may be slower, which --fail-inconclusive counts" + doubt + "."};
}

Outcome passed_verdicts(const Report& report, const std::vector<Judgement>& verdicts) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(verdicts, verdict, &Judgement::verdict);
  };
  const std::string excused = expected_failures(report, verdicts);
  std::string reason = fmt::format("none of {} got slower", counted(verdicts.size(), "case"));
  if (report.trends) reason += " over " + counted(report.history.size(), "run");
  if (!excused.empty()) reason += " or failed, but for " + excused;
  if (count(Verdict::faster) != 0)
    reason += fmt::format(", and {} got faster", count(Verdict::faster));
  std::string remarks = earlier_failures(report);
  if (count(Verdict::inconclusive) != 0) {
    remarks += fmt::format(" For {}, the data cannot tell{}.",
                           counted(count(Verdict::inconclusive), "case"), doubt_in(verdicts));
  }
  return {passed, excused.empty() && remarks.empty() ? good : doubtful, "Passed",
          reason + "." + remarks};
}

/// A sentence about the ratios to CUB, with a space before it, if there are any.
std::string lead_over_cub(const Report& report) {
  std::vector<double> ratios;
  for (const Result& result : report.results) {
    if (result.timing && result.timing->cub_ratio) ratios.push_back(result.timing->lead_over_cub());
  }
  if (ratios.empty()) return "";
  if (ratios == std::vector{1.0}) return " It ties with CUB.";
  if (ratios.size() == 1) return fmt::format(" It is {:.2f} times as fast as CUB.", ratios.front());
  return fmt::format(" The geometric mean is {:.2f} times CUB's speed, and CUB is faster in {}.",
                     geometric_mean(ratios),
                     some_of(std::ranges::count_if(ratios, [](double ratio) { return ratio < 1; }),
                             ratios.size()));
}

Outcome passed_results(const Report& report) {
  const std::size_t all = report.results.size();
  if (all == 0) return {passed, doubtful, "Empty", "there are no cases here."};
  const std::size_t right = report.count(Status::pass);
  const bool has_flakes = std::ranges::any_of(report.results, &Result::has_flaked);
  const std::string excused = expected_failures(report, {});
  return {
      passed, has_flakes || !excused.empty() ? doubtful : good, "Passed",
      fmt::format("{} gave the right answer{}{}{}.{}", some_of(right, all),
                  report.largest_n == 0 ? "" : ", on up to " + counted(report.largest_n, "item"),
                  has_flakes ? ", some only when run again" : "",
                  excused.empty() ? "" : ", with " + excused, lead_over_cub(report))};
}

template <class Enum, class Labels, class Count>
Names counts_by_name(const Labels& names, const Count& count_of) {
  Names counts;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (const std::size_t count = count_of(static_cast<Enum>(index)); count != 0)
      counts.push_back(fmt::format("{} {}", count, names.at(index)));
  }
  return counts;
}

Names known_counts(const std::vector<Result>& results) {
  Names counts;
  const auto add = [&](bool (Result::*is)() const, std::string_view one, std::string_view several) {
    if (const auto count = std::ranges::count_if(results, is); count != 0)
      counts.push_back(counted(count, one, several));
  };
  add(&Result::is_expected_failure, "expected failure", "expected failures");
  add(&Result::is_unexpected_pass, "unexpected pass", "unexpected passes");
  add(&Result::has_flaked, "flaky", "flaky");
  return counts;
}

}  // namespace

std::vector<Judgement> verdicts_of(const Report& report) {
  if (report.comparisons) return *report.comparisons;
  std::vector<Judgement> all;
  for (const Trend& trend : report.trends.value_or(std::vector<Trend>())) {
    all.push_back({.id = trend.id,
                   .device = trend.device,
                   .verdict = trend.verdict,
                   .ratio = trend.ratio,
                   .message = trend.message,
                   .expected_to_fail = trend.expected_to_fail});
  }
  return all;
}

Outcome outcome_of(const Report& report) {
  if (const std::size_t count = report.missing_shards.size(); count != 0) {
    constexpr std::size_t most_named = 8;
    const Names named(report.missing_shards.begin(),
                      report.missing_shards.begin() + std::min(count, most_named));
    return incomplete(fmt::format("{} missing: {}{}.", counted(count, "shard is", "shards are"),
                                  join(named), count > most_named ? " and more" : ""));
  }
  // `compare` keeps the mark of an interrupted side, and lists that among its gaps.
  if (report.interrupted && report.gaps.empty()) {
    const auto failures = std::ranges::count_if(report.results, &Result::fails_the_run);
    return {interrupted, failures == 0 ? doubtful : bad, "Interrupted",
            fmt::format("the run was stopped after {}, of which {} failed.",
                        counted(report.results.size(), "case"), failures)};
  }
  const std::vector<Judgement> verdicts = verdicts_of(report);
  if (const auto outcome = failed_results(report)) return *outcome;
  if (const auto outcome = failed_verdicts(report, verdicts)) return *outcome;
  if (report.is_all_skipped()) return {nothing_ran, bad, "Nothing ran", "every case was skipped."};
  if (!report.gaps.empty()) return incomplete(join(report.gaps, "; ") + ".");
  return report.comparisons || report.trends ? passed_verdicts(report, verdicts)
                                             : passed_results(report);
}

std::string status_summary(const Report& report) {
  Names parts;
  if (!report.trends) {
    Names statuses =
        counts_by_name<Status>(status_names, [&](Status status) { return report.count(status); });
    if (report.count(Status::pass) == 0) statuses.insert(statuses.begin(), "0 pass");
    parts.push_back(join(statuses));
    add_distinct(parts, join(known_counts(report.results)));
  }
  if (report.comparisons || report.trends) {
    const std::vector<Judgement> verdicts = verdicts_of(report);
    const Names counts = counts_by_name<Verdict>(verdict_names, [&](Verdict verdict) {
      return std::ranges::count(verdicts, verdict, &Judgement::verdict);
    });
    parts.push_back(counts.empty() ? "nothing to compare" : join(counts));
  }
  if (report.interrupted) parts.emplace_back("interrupted before the rest");
  if (report.stopped_early) parts.emplace_back("stopped at the first failure");
  if (!report.missing_shards.empty())
    parts.push_back(counted(report.missing_shards.size(), "shard") + " missing");
  return join(parts, "; ");
}

std::string change_text(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

}  // namespace gpuprim
