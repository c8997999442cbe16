#include "gate/history.hpp"

#include <map>
#include <ranges>
#include <set>
#include <span>

#include "base/errors.hpp"
#include "gate/trend.hpp"
#include "report/causes.hpp"
#include "report/spellings.hpp"

namespace gpuprim {
namespace {

std::string start_of(const StoredReport& stored) {
  const std::vector<Run>& runs = stored.report.runs;
  return runs.empty() ? "" : std::ranges::min(runs, {}, &Run::started).started;
}

/// One case on one model of device.
struct Series {
  std::string id;
  std::string device;
  std::string input_hash;
  std::vector<Observation> observations;
  /// Each process's samples, with the id of its run.
  std::set<std::pair<std::string, std::vector<double>>> seen;
  /// Its result in the newest file that has one.
  const Result* newest = nullptr;
  std::size_t newest_run = 0;
  std::string note;

  void add(const Result& result, const Device& on, std::size_t run, const StoredReport& stored) {
    // Within one file a failure counts most, and a skip least.
    if (newest == nullptr || newest_run != run || is_failure(result.status) ||
        newest->status == Status::skipped)
      newest = &result;
    newest_run = run;
    // The layer's overhead is no change in the driver.
    if (!result.timing || result.validated) return;
    if (std::exchange(input_hash, result.param("input_hash")) != input_hash &&
        !observations.empty()) {
      observations.clear();
      note =
          fmt::format("its input file changed at {}, so the runs before are left out", stored.file);
    }
    const std::string origin =
        stored.report.runs.empty() ? stored.file : stored.report.runs.front().id + start_of(stored);
    for (const std::vector<double>& samples : result.timing->samples_us) {
      // A run that is given twice counts once.
      if (!seen.emplace(origin, samples).second) continue;
      if (observations.empty() || observations.back().run != run)
        observations.push_back({.run = run, .driver = on.driver, .queue = on.queue});
      observations.back().medians_us.push_back(median(samples));
    }
  }
};

/// Of the two sides of `ab`, only b is what the run was about.
bool is_base_side(const Report& report, const Result& result) {
  return report.comparisons && result.device == "a";
}

std::vector<Series> series_in(const std::vector<StoredReport>& stored, const Selection& selection) {
  std::vector<Series> all;
  std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, std::size_t> places;
  for (std::size_t run = 0; run < stored.size(); ++run) {
    const Report& report = stored[run].report;
    for (const Result& result : report.results) {
      if (is_base_side(report, result) || !selection.takes(result.id)) continue;
      const Device& device = report.device(result.device);
      const auto [place, is_new] =
          places.try_emplace({result.id, device.vendor_id, device.device_id}, all.size());
      if (is_new) all.push_back({.id = result.id});
      all[place->second].device = device.name;
      all[place->second].add(result, device, run, stored[run]);
    }
  }
  std::erase_if(all, [](const Series& series) { return series.observations.empty(); });
  return all;
}

/// The first of the files in which no case's time has been followed by a newer one. They are the
/// newest night, however many shards, experiments and devices that has.
std::size_t start_of_newest_night(const std::vector<Series>& all) {
  std::size_t start = 0;
  for (const Series& series : all) {
    if (const std::size_t count = series.observations.size(); count > 1)
      start = std::max(start, series.observations[count - 2].run + 1);
  }
  return start;
}

Names gaps_in(const std::vector<StoredReport>& stored, std::size_t newest_night) {
  Names gaps;
  for (const auto& [file, report] : std::span(stored).subspan(newest_night)) {
    const bool is_last = &report == &stored.back().report;
    const bool is_empty_shard = report.results.empty() && report.is_one_shard();
    if (report.interrupted && (is_last || !report.results.empty())) {
      gaps.push_back(fmt::format("the run in {} was interrupted", file));
    } else if (is_last && !is_empty_shard && report.count(Status::pass) == 0) {
      gaps.push_back(fmt::format("the newest run, {}, has no case that passed", file));
    }
    if (!report.missing_shards.empty())
      gaps.push_back(fmt::format("{} lacks shard {}", file, join(report.missing_shards)));
  }
  return gaps;
}

Trend judged(const Series& series, const std::vector<HistoryFile>& files, std::size_t newest_night,
             Margins margins) {
  Trend trend = trend_of(series.observations, files, margins);
  trend.id = series.id;
  trend.device = series.device;
  if (trend.message.empty()) trend.message = series.note;
  if (is_failure(series.newest->status)) {
    trend.verdict = Verdict::failed;
    trend.expected_to_fail = series.newest->expected_to_fail;
    trend.message = fmt::format("{} in {}: {}", name_of(series.newest->status),
                                files[series.newest_run].file, bare_message(*series.newest));
  } else if (series.newest->status == Status::skipped) {
    trend.verdict = Verdict::missing;
    trend.message =
        fmt::format("skipped in {}: {}", files[series.newest_run].file, series.newest->message);
  } else if (const std::size_t timed = series.observations.back().run;
             timed < series.newest_run || timed + 1 < newest_night) {
    if (trend.verdict != Verdict::slower) trend.verdict = Verdict::inconclusive;
    trend.message =
        fmt::format("its newest time is in {}; if the case is retired, leave it out with --exclude",
                    files[timed].file);
  }
  return trend;
}

}  // namespace

Report history_of(std::vector<StoredReport> stored, const Selection& selection, Margins margins) {
  std::ranges::stable_sort(stored, {}, start_of);
  Report history{.tool = this_tool(), .trends = std::vector<Trend>()};
  Spellings spellings;
  // The newest run has the last word on how ids are spelt, and on each device's driver.
  for (StoredReport& each : std::views::reverse(stored)) {
    spellings.unify(each.report);
    if (history.name.empty()) history.name = each.report.name;
    for (const Device& device : std::views::reverse(each.report.devices)) {
      if (std::ranges::any_of(history.devices,
                              [&](const Device& known) { return is_same_model(known, device); }))
        continue;
      history.devices.push_back(device);
      history.devices.back().key = std::to_string(history.devices.size() - 1);
    }
  }
  for (const StoredReport& each : stored)
    history.history.push_back({each.file, start_of(each), each.report.labels()});
  const std::vector<Series> all = series_in(stored, selection);
  const std::size_t newest_night = start_of_newest_night(all);
  for (const Series& series : all)
    history.trends->push_back(judged(series, history.history, newest_night, margins));
  if (history.trends->empty()) {
    throw InputError(
        "no case{} has a time in these files; `check` and `--sanitize` take none, and times under "
        "`--validate` are left out",
        selection.filters.empty() && selection.excludes.empty() ? "" : " that the filters leave");
  }
  history.gaps = gaps_in(stored, newest_night);
  return history;
}

}  // namespace gpuprim
