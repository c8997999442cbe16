#include "report/report.hpp"

#include "base/errors.hpp"

namespace gpuprim {

const Device& Report::device(const std::string& key) const {
  const auto found = std::ranges::find(devices, key, &Device::key);
  if (found == devices.end()) throw InputError("no device has the key {}", in_quotes(key));
  return *found;
}

std::size_t Report::count(Status status) const {
  return std::ranges::count(results, status, &Result::status);
}

Params Report::labels() const {
  std::map<std::string, Names> values;
  for (const Run& run : runs) {
    for (const auto& [label, value] : run.labels) add_distinct(values[label], value);
  }
  Params all;
  for (const auto& [label, distinct] : values) all[label] = join(distinct);
  return all;
}

}  // namespace gpuprim
