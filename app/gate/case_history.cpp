#include "gate/case_history.hpp"

#include <fmt/core.h>

#include <ctime>
#include <iomanip>
#include <map>
#include <sstream>

#include "gate/verdict.hpp"
#include "report/causes.hpp"

namespace gpuprim {
namespace {

/// Of the two sides of `ab`, only b is what the run was about.
bool is_base_side(const Report& report, const Result& result) {
  return report.comparisons && result.device == "a";
}

CaseHistory& card_in(CaseHistory& model, const std::string& uuid) {
  const auto known = std::ranges::find(model.cards, uuid, &CaseHistory::uuid);
  return known != model.cards.end()
             ? *known
             : model.cards.emplace_back(CaseHistory{.id = model.id, .uuid = uuid});
}

}  // namespace

std::string start_of(const Report& report) {
  return report.runs.empty() ? "" : std::ranges::min(report.runs, {}, &Run::started).started;
}

double start_in_seconds(const Report& report) {
  std::tm time{};
  std::istringstream(start_of(report)) >> std::get_time(&time, "%Y-%m-%dT%H:%M:%S");
  return static_cast<double>(timegm(&time));
}

void CaseHistory::add(const Result& result, const Device& on, std::size_t run,
                      const StoredReport& stored) {
  // Within one file a failure counts most, and a skip least.
  const bool is_new_run = runs.empty() || runs.back() != run;
  if (is_new_run) runs.push_back(run);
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
  const std::string origin = stored.report.runs.empty()
                                 ? stored.file
                                 : stored.report.runs.front().id + start_of(stored.report);
  for (const std::vector<double>& samples : result.timing->samples_us) {
    // A run that is given twice counts once.
    if (!seen.emplace(origin, samples).second) continue;
    if (observations.empty() || observations.back().run != run)
      observations.push_back({.run = run, .driver = on.driver, .queue = on.queue});
    observations.back().medians_us.push_back(median(samples));
  }
}

std::vector<CaseHistory> case_histories_in(const std::vector<StoredReport>& stored,
                                           const Selection& selection) {
  std::vector<CaseHistory> all;
  std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, std::size_t> places;
  for (std::size_t run = 0; run < stored.size(); ++run) {
    const Report& report = stored[run].report;
    for (const Result& result : report.results) {
      if (is_base_side(report, result) || !selection.takes(result.id)) continue;
      const Device& device = report.device(result.device);
      const auto [place, is_new] =
          places.try_emplace({result.id, device.vendor_id, device.device_id}, all.size());
      if (is_new) all.push_back({.id = result.id});
      CaseHistory& series = all[place->second];
      series.device = device.name;
      series.add(result, device, run, stored[run]);
      card_in(series, device.uuid).add(result, device, run, stored[run]);
    }
  }
  std::erase_if(all, [](const CaseHistory& series) {
    return series.observations.empty() && series.failures.empty();
  });
  return all;
}

}  // namespace gpuprim
