#include <fmt/core.h>

#include "measure/json.hpp"
#include "report/formats.hpp"
#include "report/sections.hpp"

namespace gpuprim {

std::string write_google_benchmark(const Report& report) {
  Json rows = Json::array();
  for (const Result& result : report.results) {
    if (!result.timing) continue;
    const std::string name = report.devices.size() == 1
                                 ? result.id
                                 : fmt::format("{}/device={}", result.id, result.device);
    const double nanoseconds = 1000 * result.timing->median_us;
    // Readers insist on `cpu_time`; the device's time is the only one that there is.
    rows.push_back({{"name", name},
                    {"run_name", name},
                    {"run_type", "iteration"},
                    {"repetitions", 1},
                    {"repetition_index", 0},
                    {"threads", 1},
                    {"iterations", result.timing->sample_count()},
                    {"real_time", nanoseconds},
                    {"cpu_time", nanoseconds},
                    {"time_unit", "ns"},
                    {"items_per_second", result.timing->items_per_s},
                    {"bytes_per_second", result.timing->bytes_per_s}});
  }
  Json context{{"executable", "gpuprim"},
               {"library_version", report.tool.version},
               {"caches", Json::array()}};
  if (!report.runs.empty()) {
    context["date"] = report.runs.front().started;
    context["host_name"] = report.runs.front().host;
  }
  for (const auto& [label, value] : report.labels()) context.emplace(label, value);
  for (const Device& device : report.devices)
    context["device_" + device.key] = device_title(device);
  return json_text({{"context", context}, {"benchmarks", rows}}, 2) + '\n';
}

}  // namespace gpuprim
