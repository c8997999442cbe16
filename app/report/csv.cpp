#include <fmt/core.h>

#include <set>

#include "data/document.hpp"
#include "data/number_text.hpp"
#include "experiment/axes.hpp"
#include "report/formats.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

std::string field(std::string text) {
  // A spreadsheet would run such text as a formula.
  if (text.find_first_of("=+-@\t\r") == 0 && !is_number(text)) text = fmt::format("'{}", text);
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + replaced(text, "\"", "\"\"") + '"';
}

std::string line(Names fields) {
  std::ranges::transform(fields, fields.begin(), field);
  return valid_text(join(fields, ",")) + '\n';
}

template <class Number>
std::string number(const std::optional<Number>& value) {
  return value ? fmt::format("{}", *value) : "";
}

Names timing_fields(const std::optional<Timing>& timing) {
  constexpr std::size_t columns = 8;
  if (!timing) return Names(columns);

  const auto digits = [](double value) { return fmt::format("{:.9g}", value); };
  return {digits(timing->median_us),   digits(timing->ci_us.low),
          digits(timing->ci_us.high),  std::to_string(timing->sample_count()),
          digits(timing->items_per_s), digits(timing->bytes_per_s),
          number(timing->copy_ratio),  number(timing->cub_ratio)};
}

/// The fixed axes, so that columns keep their places from run to run, then any other parameters.
Names parameter_columns(const Report& report) {
  Names columns = axis_names();
  std::erase_if(columns, [](const std::string& name) { return find_axis(name)->can_be_shadowed; });
  std::set<std::string> others{"subgroup_mode"};
  for (const Result& result : report.results) {
    for (const auto& param : result.params) {
      if (!has(columns, param.first)) others.insert(param.first);
    }
  }
  columns.insert(columns.end(), others.begin(), others.end());
  return columns;
}

void append(Names& fields, const Names& more) {
  fields.insert(fields.end(), more.begin(), more.end());
}

std::string flag(bool value) { return value ? "true" : "false"; }

std::string comparison_rows(const Report& report) {
  const std::string labels = params_text(report.labels());
  std::string text =
      line({"id", "device", "verdict", "base_us", "new_us", "ratio", "ratio_low", "ratio_high",
            "message", "driver", "labels", "expected_to_fail", "floor_decided"});
  for (const Judgement& each : *report.comparisons) {
    const auto device = std::ranges::find(report.devices, each.device, &Device::key);
    const auto bound = [&](double Interval::* end) {
      return each.bounds ? fmt::format("{}", *each.bounds.*end) : "";
    };
    text += line({each.id, each.device, std::string(name_of(each.verdict)), number(each.base_us),
                  number(each.new_us), number(each.ratio), bound(&Interval::low),
                  bound(&Interval::high), each.message,
                  device == report.devices.end() ? "" : device->driver, labels,
                  flag(each.expected_to_fail), flag(each.floor_decided)});
  }
  return text;
}

/// A row for each change, or one for a series that has none.
std::string trend_rows(const std::vector<Trend>& trends) {
  std::string text = line({"id", "device", "verdict", "ratio", "driver", "expected_to_fail",
                           "message", "change_file", "change_kind", "change_ratio", "failures"});
  for (const Trend& trend : trends) {
    const auto add = [&](const Names& change) {
      Names fields{trend.id,
                   trend.device,
                   std::string(name_of(trend.verdict)),
                   fmt::format("{}", trend.ratio),
                   trend.points.empty() ? "" : trend.points.back().driver,
                   flag(trend.expected_to_fail),
                   trend.message};
      append(fields, change);
      fields.push_back(failures_text(trend));
      text += line(fields);
    };
    if (trend.changes.empty()) add(Names(3));
    for (const TrendChange& change : trend.changes)
      add({change.file, change.kind, fmt::format("{}", change.ratio)});
  }
  return text;
}

}  // namespace

std::string write_csv(const Report& report) {
  if (report.comparisons) return comparison_rows(report);
  if (report.trends) return trend_rows(*report.trends);
  const std::string labels = params_text(report.labels());
  const Names parameters = parameter_columns(report);
  Names header{"id",          "device",      "device_name", "device_type", "primitive",
               "status",      "median_us",   "ci_low_us",   "ci_high_us",  "samples",
               "items_per_s", "bytes_per_s", "copy_ratio",  "cub_ratio",   "scratch_bytes",
               "message",     "warnings"};
  append(header, parameters);
  append(header, {"driver", "labels", "expected_to_fail", "unexpected_pass", "flaky", "repeatable",
                  "cub_way", "cub_tie"});
  std::string text = line(header);
  for (const Result& result : report.results) {
    const Device& device = report.device(result.device);
    Names fields{result.id,   result.device,    device.name,
                 device.type, result.primitive, std::string(name_of(result.status))};
    append(fields, timing_fields(result.timing));
    append(fields, {number(result.scratch_bytes), result.message, join(result.warnings, "; ")});
    for (const std::string& name : parameters) fields.push_back(result.param(name));
    append(fields,
           {device.driver, labels, flag(result.expected_to_fail), flag(result.is_unexpected_pass()),
            flag(result.has_flaked()), number(result.repeatable)});
    const bool has_ratio = result.timing && result.timing->cub_ratio;
    append(fields,
           has_ratio ? Names{result.timing->cub_way, flag(result.timing->cub_tie)} : Names(2));
    text += line(fields);
  }
  return text;
}

}  // namespace gpuprim
