#include "report/merge.hpp"

#include <map>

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

void add_distinct(Names& names, const std::string& name) {
  if (!name.empty() && !has(names, name)) names.push_back(name);
}

}  // namespace

Report merge(std::vector<Report> reports) {
  if (reports.size() == 1) return std::move(reports.front());
  Report merged;
  Names versions;
  Names names;
  for (Report& report : reports) {
    const auto keys = adopt_devices(report, merged.devices);
    const auto move_all = [&](auto& from, auto& to) {
      for (auto& item : from) {
        if (keys.contains(item.device)) item.device = keys.at(item.device);
        to.push_back(std::move(item));
      }
    };
    move_all(report.results, merged.results);
    move_all(report.winners, merged.winners);
    if (report.comparisons) {
      if (!merged.comparisons) merged.comparisons.emplace();
      move_all(*report.comparisons, *merged.comparisons);
    }
    for (const std::string& change : report.changes) add_distinct(merged.changes, change);
    add_distinct(versions, report.tool_version);
    add_distinct(names, report.name);
    merged.interrupted = merged.interrupted || report.interrupted;
    merged.stopped_early = merged.stopped_early || report.stopped_early;
  }
  merged.tool_version = join(versions);
  merged.name = join(names);
  merged.results = combine_by_id(std::move(merged.results));
  add_cub_ratios(merged.results);
  return merged;
}

}  // namespace gpuprim
