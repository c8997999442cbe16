#include "gate/merge.hpp"

#include <map>
#include <set>

#include "base/errors.hpp"
#include "report/spellings.hpp"

namespace gpuprim {
namespace {

bool is_same_setup(const Device& one, const Device& other) {
  const auto identity = [](const Device& each) {
    return std::tie(each.vendor_id, each.device_id, each.uuid, each.name, each.driver, each.queue);
  };
  return identity(one) == identity(other);
}

/// Adds the report's devices to `devices`, and returns their keys there.
std::map<std::string, std::string> adopt_devices(const Report& report,
                                                 std::vector<Device>& devices) {
  std::map<std::string, std::string> keys;
  Names taken;  // the two sides of `ab` may be one device, and must stay two
  for (const Device& device : report.devices) {
    auto known = std::ranges::find_if(devices, [&](const Device& each) {
      return is_same_setup(each, device) && !has(taken, each.key);
    });
    if (known == devices.end()) {
      known = devices.insert(devices.end(), device);
      known->key = std::to_string(devices.size() - 1);
    }
    known->empty_region_us.insert(device.empty_region_us.begin(), device.empty_region_us.end());
    taken.push_back(keys[device.key] = known->key);
  }
  return keys;
}

/// Adds the runs that are not there yet. Returns whether the report is certain to be all new.
bool adopt_runs(const Report& report, std::vector<Run>& runs) {
  bool is_new = !report.runs.empty();
  for (const Run& run : report.runs) {
    if (std::ranges::find(runs, run.id, &Run::id) == runs.end()) {
      runs.push_back(run);
    } else {
      is_new = false;
    }
  }
  return is_new;
}

/// The processes that have been merged, each known by its case and its samples.
class KnownProcesses {
 public:
  /// Takes the known processes out of the result, and returns whether that leaves none.
  bool strip(Result& result) const {
    if (!result.timing) return false;
    std::erase_if(result.timing->samples_us, [&](const std::vector<double>& samples) {
      return known_.contains({result.device, result.id, samples});
    });
    return result.timing->samples_us.empty();
  }

  void add(const Result& result) {
    if (!result.timing) return;
    for (const auto& samples : result.timing->samples_us)
      known_.emplace(result.device, result.id, samples);
  }

 private:
  std::set<std::tuple<std::string, std::string, std::vector<double>>> known_;
};

/// Keeps the first of those that have the same case and time.
template <class Item, class Time>
void drop_repeats(std::vector<Item>& items, Time Item::* time) {
  std::set<std::tuple<std::string, std::string, Time>> seen;
  std::erase_if(items, [&](const Item& item) {
    return !seen.emplace(item.device, item.id, item.*time).second;
  });
}

Names missing_shards(const std::vector<Run>& runs) {
  std::map<std::pair<std::string, std::size_t>, std::set<std::size_t>> present;
  for (const Run& run : runs) present[{run.job, run.shard.of}].insert(run.shard.index);
  Names missing;
  for (const auto& [job, indices] : present) {
    for (std::size_t index = 1; index <= job.second; ++index) {
      if (!indices.contains(index)) missing.push_back(shard_text({index, job.second}));
    }
  }
  return missing;
}

/// Signs that the shards were not all run together, as when one is left over from the night before.
void warn_of_stray_shards(Report& merged) {
  std::map<std::string, Params> labels_of_jobs;
  for (const Run& run : merged.runs) {
    if (run.shard.of == 1) continue;
    Params& known = labels_of_jobs[run.job];
    for (const auto& [label, value] : run.labels) {
      if (known.emplace(label, value).first->second != value)
        add_distinct(merged.warnings, "the shards of one job differ in the label " + label);
    }
  }
  if (labels_of_jobs.size() > 1 && !merged.missing_shards.empty())
    add_distinct(merged.warnings, "the shards are of several jobs, whose lists of cases differ");
}

/// Whether another of the reports went on with this one's run.
bool is_resumed(const Report& report, const std::vector<Run>& runs) {
  return !report.runs.empty() &&
         std::ranges::find(runs, report.runs.back().id, &Run::resumes) != runs.end();
}

void add_summaries(Report& merged, const std::vector<Report>& reports) {
  const auto all = [&](const auto& part) {
    Names distinct;
    for (const Report& report : reports) add_distinct(distinct, part(report));
    return join(distinct);
  };
  merged.name = all([](const Report& each) { return each.name; });
  merged.tool = {all([](const Report& each) { return each.tool.version; }),
                 all([](const Report& each) { return each.tool.commit; }),
                 all([](const Report& each) { return each.tool.cub_version; })};
  for (const Report& report : reports) {
    for (const auto list :
         {&Report::changes, &Report::gaps, &Report::left_out, &Report::warnings}) {
      for (const std::string& line : report.*list) add_distinct(merged.*list, line);
    }
    merged.largest_n = std::max(merged.largest_n, report.largest_n);
    for (const auto flag : {&Report::stopped_early, &Report::strict, &Report::fail_inconclusive})
      merged.*flag = merged.*flag || report.*flag;
    if (report.interrupted && !is_resumed(report, merged.runs)) merged.interrupted = true;
  }
}

Report merge_several(std::vector<Report>& reports) {
  Report merged;
  Spellings spellings;
  KnownProcesses processes;
  for (Report& report : reports) {
    if (report.trends)
      throw InputError("a history cannot be merged; give `history` all the results files");
    spellings.unify(report);
    const auto keys = adopt_devices(report, merged.devices);
    const auto move_all = [&](auto& from, auto& to) {
      for (auto& item : from) {
        if (keys.contains(item.device)) item.device = keys.at(item.device);
        to.push_back(std::move(item));
      }
    };
    std::vector<Result> results;
    move_all(report.results, results);
    const bool is_new = adopt_runs(report, merged.runs);
    const std::size_t earlier = merged.results.size();
    for (Result& result : results) {
      if (is_new || !processes.strip(result)) merged.results.push_back(std::move(result));
    }
    for (std::size_t index = earlier; index < merged.results.size(); ++index)
      processes.add(merged.results[index]);
    move_all(report.winners, merged.winners);
    if (report.comparisons) {
      if (!merged.comparisons) merged.comparisons.emplace();
      move_all(*report.comparisons, *merged.comparisons);
    }
  }
  drop_repeats(merged.winners, &Winner::median_us);
  if (merged.comparisons) drop_repeats(*merged.comparisons, &Judgement::ratio);
  add_summaries(merged, reports);
  merged.results = combine_by_id(std::move(merged.results));
  add_cub_ratios(merged.results, merged.devices);
  return merged;
}

}  // namespace

Report merge(std::vector<Report> reports) {
  Report merged = reports.size() == 1 ? std::move(reports.front()) : merge_several(reports);
  merged.missing_shards = missing_shards(merged.runs);
  warn_of_stray_shards(merged);
  return merged;
}

}  // namespace gpuprim
