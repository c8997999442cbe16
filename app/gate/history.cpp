#include "gate/history.hpp"

#include <ctime>
#include <iomanip>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <sstream>

#include "base/errors.hpp"
#include "gate/noise.hpp"
#include "gate/trend.hpp"
#include "gate/verdict.hpp"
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
  /// The files that have it.
  std::vector<std::size_t> runs;
  std::vector<TrendFailure> failures;
  std::string note;

  void add(const Result& result, const Device& on, std::size_t run, const StoredReport& stored) {
    // Within one file a failure counts most, and a skip least.
    const bool is_new_run = runs.empty() || runs.back() != run;
    if (is_new_run) runs.push_back(newest_run = run);
    if (is_new_run || newest->status == Status::skipped ||
        (is_failure(result.status) && newest->status != Status::wrong))
      newest = &result;
    for (const std::string& flake : result.flakes) {
      const std::string status = split(flake, ':').front();
      failures.push_back(
          {stored.file, status, flake.substr(std::min(status.size() + 2, flake.size()))});
    }
    if (is_failure(result.status))
      failures.push_back({stored.file, std::string(name_of(result.status)), bare_message(result)});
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
  std::erase_if(all, [](const Series& series) {
    return series.observations.empty() && series.failures.empty();
  });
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

/// Whether a run belongs to the night of `newest`, and not to that of `before`, which is the run
/// before `newest` of the same cases on the same card. It goes by their labels, or else by the
/// clock.
std::optional<bool> is_of_newest_night(const StoredReport& run, const StoredReport& before,
                                       const StoredReport& newest) {
  const Params labels = run.report.labels();
  if ((labels == newest.report.labels()) != (labels == before.report.labels()))
    return labels == newest.report.labels();
  const auto seconds = [](const StoredReport& each) {
    std::tm time{};
    std::istringstream(start_of(each)) >> std::get_time(&time, "%Y-%m-%dT%H:%M:%S");
    return timegm(&time);
  };
  const auto since = std::abs(seconds(run) - seconds(before));
  const auto until = std::abs(seconds(newest) - seconds(run));
  constexpr int clearly = 4;
  constexpr int least_s = 60;
  if (std::max(since, until) <= clearly * std::min(since, until) + least_s) return std::nullopt;
  return until < since;
}

/// The shards of the newest file's job whose own newest file is of an earlier night.
Names stale_shards(const std::vector<StoredReport>& stored) {
  const StoredReport& newest = stored.back();
  if (!newest.report.is_one_shard()) return {};
  const Run& last = newest.report.runs.back();
  std::map<std::uint64_t, const StoredReport*> by_shard;
  for (const StoredReport& each : std::span(stored).first(stored.size() - 1)) {
    if (each.report.is_one_shard() && each.report.runs.back().job == last.job &&
        each.report.runs.back().shard.of == last.shard.of)
      by_shard[each.report.runs.back().shard.index] = &each;
  }
  const auto before = by_shard.extract(last.shard.index);
  Names stale;
  for (const auto& [index, file] : by_shard) {
    if (before && is_of_newest_night(*file, *before.mapped(), newest) == false)
      stale.push_back(fmt::format("{}/{}", index, last.shard.of));
  }
  return stale;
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
  if (const Names stale = stale_shards(stored); !stale.empty())
    gaps.push_back("the newest night lacks shard " + join(stale));
  return gaps;
}

/// Whether as many files have gone by without the case as usually lie between two that have it. The
/// files of other shards, experiments and devices may come more often than its own.
bool is_overdue(const Series& series, std::size_t files) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < series.runs.size(); ++i)
    gaps.push_back(static_cast<double>(series.runs[i] - series.runs[i - 1]));
  return static_cast<double>(files - 1 - series.runs.back()) >= (gaps.empty() ? 1 : median(gaps));
}

/// Where the newest runs have no time for the case, that decides the verdict.
void judge_absence(Trend& trend, const Series& series, const std::vector<HistoryFile>& files,
                   std::size_t newest_night) {
  const Result& newest = *series.newest;
  const std::string& file = files[series.newest_run].file;
  const bool has_vanished = series.runs.back() < newest_night && is_overdue(series, files.size());
  const bool was_timed = !series.observations.empty();
  if (is_failure(newest.status) && !has_vanished) {
    trend.verdict = Verdict::failed;
    trend.message = fmt::format("{} in {}: {}", name_of(newest.status), file, bare_message(newest));
  } else if (was_timed && has_vanished) {
    trend.verdict = Verdict::missing;
    trend.message = fmt::format(
        "no run after {} has it; if the case is retired, leave it out with --exclude", file);
  } else if (was_timed && newest.status == Status::skipped) {
    trend.verdict = Verdict::missing;
    trend.message = fmt::format("skipped in {}: {}", file, newest.message);
  } else if (!was_timed || series.observations.back().run < series.runs.back()) {
    if (trend.verdict != Verdict::slower) trend.verdict = Verdict::inconclusive;
    trend.message = fmt::format("it has no time in {}", file);
  }
}

/// Cards of one model share a series, and one card's pass must not hide another's failure.
void keep_failure_of_other_card(Series& series, const std::vector<StoredReport>& stored) {
  const auto result_in = [&](std::size_t run) -> const Result& {
    return *std::ranges::find(stored[run].report.results, series.id, &Result::id);
  };
  const auto card_of = [&](std::size_t run) {
    return stored[run].report.device(result_in(run).device).uuid;
  };
  const std::size_t last = series.runs.back();
  const auto earlier = series.runs | std::views::reverse | std::views::drop(1);
  const auto before = std::ranges::find(earlier, card_of(last), card_of);
  if (before == earlier.end() || is_failure(series.newest->status)) return;
  for (const std::size_t run : std::ranges::subrange(earlier.begin(), before)) {
    if (is_failure(result_in(run).status) &&
        is_of_newest_night(stored[run], stored[*before], stored[last]) == true) {
      series.newest = &result_in(run);
      series.newest_run = run;
    }
  }
}

double noise_in(const std::vector<Series>& all) {
  std::vector<std::vector<double>> times;
  times.reserve(all.size());
  for (const Series& series : all) times.push_back(times_of(series.observations));
  return common_noise(times);
}

}  // namespace

Report history_of(std::vector<StoredReport> stored, const Selection& selection, Margins margins,
                  const CaseList& expected) {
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
  std::vector<Series> all = series_in(stored, selection);
  for (Series& series : all) keep_failure_of_other_card(series, stored);
  const std::size_t newest_night = start_of_newest_night(all);
  const double noise = noise_in(all);
  for (const Series& series : all) {
    Trend& trend = history.trends->emplace_back();
    if (!series.observations.empty())
      trend = trend_of(series.observations, history.history, margins, noise);
    trend.id = series.id;
    trend.device = series.device;
    trend.failures = series.failures;
    if (trend.message.empty()) trend.message = series.note;
    judge_absence(trend, series, history.history, newest_night);
    Excuses excuses = expected.excuses_for(series.id);
    if (trend.verdict == Verdict::failed) excuses.add(series.newest->excuses());
    trend.expected_to_fail = is_excused(trend.verdict, series.newest, excuses);
  }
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
