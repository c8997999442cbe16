#include "campaign/campaign.hpp"

#include <fmt/core.h>

#include <utility>

#include "report/causes.hpp"

namespace gpuprim {
namespace {

constexpr int flaky_tries = 3;

Report first_report(const Options& options, const Job& job, const std::vector<Venue>& venues) {
  Report report{.tool = venues.back().runner->worker_tool(),
                .name = job.name,
                .runs = {start_run(options, job)}};
  Names code_files;
  for (const Venue& venue : venues) {
    for (const std::string& file : venue.runner->code_files()) add_distinct(code_files, file);
    report.devices.push_back(venue.runner->device());
    report.devices.back().key = venue.device_key();
    if (!venue.key.empty()) report.runs.back().sides[venue.key].tool = venue.runner->worker_tool();
  }
  if (!options.output_paths.empty()) fingerprint(report.runs.back(), options, job, code_files);
  const Device& device = report.devices.back();
  if (device.is_software()) log_note(fmt::format("{}: {}", device.name, software_notice));
  return report;
}

/// Only a flaky case is tried again, each time in a fresh process. Returns nothing if an interrupt
/// left it undecided.
std::optional<Result> after_retries(Runner& runner, const Case& subject, const Method& method,
                                    Result result) {
  if (!result.flaky) return result;
  Names flakes;
  for (int tries = 1; tries < flaky_tries && is_failure(result.status); ++tries) {
    flakes.push_back(fmt::format("{}: {}", name_of(result.status), bare_message(result)));
    runner.retire_worker();
    std::vector<Result> next =
        interrupted() ? std::vector<Result>() : runner.measure({subject}, method);
    if (next.empty()) return std::nullopt;
    result = std::move(next.front());
  }
  add_flakes(result, flakes);
  return result;
}

}  // namespace

Campaign::Campaign(const Options& options, Job job, std::vector<Venue> venues)
    : options_(&options),
      job_(std::move(job)),
      venues_(std::move(venues)),
      report_(first_report(options, job_, venues_)),
      checkpoint_(options, report_) {
  apply_rules(report_, options, job_.ids);
  for (const Result& result : std::exchange(report_.results, {})) remember(result);
}

std::vector<Result> Campaign::measure(const Venue& venue, const Group& group, const Method& method,
                                      ProgressBar& progress, std::uint32_t round,
                                      const Amend& amend) {
  std::vector<Result> results;
  Group rest;
  for (const Case& subject : group) {
    if (const auto result = finished({venue.device_key(), venue.id_of(subject)}, round)) {
      results.push_back(*result);
    } else {
      rest.push_back(subject);
    }
  }
  progress.advance(results.size());
  if (rest.empty() || interrupted()) return results;

  progress.show(case_id(rest.front()));
  const auto is_pending = [&](const Result& result) {
    return is_failure(result.status) && (amend || result.flaky);
  };
  const auto on_finished = [&](const Case& subject, const Result& result) {
    if (const Result kept = labelled(result, venue, subject); !is_pending(kept)) save(kept);
    progress.advance();
  };
  auto subject = rest.begin();
  for (const Result& measured : venue.runner->measure(rest, method, on_finished)) {
    while (case_id(*subject) != measured.id && subject + 1 != rest.end()) ++subject;
    Result result = labelled(measured, venue, *subject);
    if (is_pending(result)) {
      const auto last = after_retries(*venue.runner, *subject, method, result);
      if (!last) continue;
      result = labelled(*last, venue, *subject);
      if (amend && is_failure(result.status)) amend(*subject, result);
      save(result);
    }
    remember(results.emplace_back(std::move(result)));
  }
  return results;
}

Result Campaign::labelled(Result result, const Venue& venue, const Case& subject) const {
  result.id = venue.id_of(subject);
  result.device = venue.device_key();
  result.excuse(options_->expect_fail.excuses_for(result.id));
  result.flaky = options_->flaky.has(result.id);
  return result;
}

std::optional<Result> Campaign::finished(const Key& key, std::uint32_t round) const {
  const std::scoped_lock lock(mutex_);
  std::size_t processes = 0;
  for (auto [place, end] = places_.equal_range(key); place != end; ++place) {
    const Result& result = report_.results[place->second];
    processes += result.timing ? result.timing->samples_us.size() : 1;
    // A case that did not pass has no time to refine, and might cost a timeout each round.
    if (result.status != Status::pass || processes > round) return result;
  }
  return std::nullopt;
}

void Campaign::remember(const Result& result) {
  const std::scoped_lock lock(mutex_);
  places_.emplace(Key(result.device, result.id), report_.results.size());
  // The lists may have changed since an earlier part ran.
  report_.results.emplace_back(result).excuse(options_->expect_fail.excuses_for(result.id));
}

void Campaign::save(const Result& result) {
  const std::scoped_lock lock(mutex_);
  checkpoint_.add({result});
}

void Campaign::add(const std::vector<Result>& results, const std::optional<Winner>& winner) {
  for (const Result& result : results) remember(result);
  if (!winner) return;
  report_.winners.push_back(*winner);
  // An interrupt cuts a search short, so the next part does that class again.
  if (!interrupted()) checkpoint_.add(results, {*winner});
}

bool Campaign::stops_at(const Result& result) const {
  return options_->fail_fast && result.fails_the_run();
}

Report Campaign::report() const {
  Report report = report_;
  report.interrupted = interrupted();
  for (Run& run : report.runs) {
    if (!report.interrupted) run.sources = run.libraries = {};
  }
  for (std::size_t index = 0; index < venues_.size(); ++index) {
    const auto& measured = venues_[index].runner->device().empty_region_us;
    report.devices[index].empty_region_us.insert(measured.begin(), measured.end());
  }
  report.results = combine_by_id(std::move(report.results));
  std::map<std::string, std::size_t> order;
  for (const std::string& id : job_.ids) order.emplace(id, order.size());
  // `tune` tries other cases than the job's, and those stay in the order in which they ran.
  if (options_->command_name != "tune") {
    std::ranges::stable_sort(report.results, {}, [&](const Result& result) {
      return std::pair<const std::string&, std::size_t>(result.device, order[result.id]);
    });
  }
  // Each process has judged its own runs, but processes may differ from each other.
  for (Result& result : report.results) {
    if (options_->method.require_repeatable) fail_unless_repeatable(result);
    result.excuse(result.excuses());
  }
  add_cub_ratios(report.results, report.devices);
  return report;
}

Report Campaign::report_of(const Result& result) const {
  const std::scoped_lock lock(mutex_);
  return {
      .tool = report_.tool, .runs = report_.runs, .devices = report_.devices, .results = {result}};
}

ExitCode Campaign::finish(const Report& report, const Options& outputs,
                          const FileWriter& write_own) {
  checkpoint_.finish(report, outputs, write_own);
  return exit_code_for(report);
}

}  // namespace gpuprim
