#include "measure/json.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "experiment/axes.hpp"

namespace gpuprim {
namespace {

template <class Limits, class Field>
void limit_fields(Limits& limits, const Field& field) {
  field("max_workgroup", limits.max_workgroup);
  field("shared_bytes", limits.shared_bytes);
  field("max_groups", limits.max_groups);
  field("max_buffer_bytes", limits.max_buffer_bytes);
  field("max_binding_bytes", limits.max_binding_bytes);
  field("binding_alignment", limits.binding_alignment);
  field("memory_bytes", limits.memory_bytes);
  field("int64", limits.int64);
  field("float64", limits.float64);
  field("atomics64", limits.atomics64);
}

/// These are written only where the device has them.
template <class Limits, class Field>
void optional_features(Limits& limits, const Field& field) {
  field("storage8", limits.storage8);
  field("storage16", limits.storage16);
  field("exact_specials32", limits.exact_specials32);
  field("exact_specials64", limits.exact_specials64);
  field("subgroup_uniform_control_flow", limits.subgroup_uniform_control_flow);
}

template <class Support, class Field>
void subgroup_fields(Support& subgroup, const Field& field) {
  field("reported", subgroup.reported);
  field("measured", subgroup.measured);
  field("min", subgroup.min);
  field("max", subgroup.max);
  field("pinnable", subgroup.pinnable);
  field("max_pinned_per_workgroup", subgroup.max_pinned_per_workgroup);
}

template <class AnyDevice, class Field>
void device_fields(AnyDevice& device, const Field& field) {
  field("key", device.key);
  field("name", device.name);
  field("type", device.type);
  field("vendor_id", device.vendor_id);
  field("device_id", device.device_id);
  field("uuid", device.uuid);
  field("driver", device.driver);
  field("api_version", device.api_version);
  field("queue", device.queue);
  field("empty_region_us", device.empty_region_us);
}

template <class AnyDevice, class Field>
void sparse_device_fields(AnyDevice& device, const Field& field) {
  field("driver_build", device.driver_build);
  field("architecture", device.architecture);
  field("multiprocessors", device.multiprocessors);
  field("unusable", device.unusable);
  field("simulated", device.is_simulated);
  field("sanitizer_misses", device.sanitizer_misses);
}

template <class AnyResult, class Field>
void sparse_result_fields(AnyResult& result, const Field& field) {
  field("paths", result.paths);
  field("untimed", result.untimed);
  field("verified_runs", result.verified_runs);
  field("output_hash", result.output_hash);
  field("validated", result.validated);
  field("sanitized", result.sanitized);
  field("expected_to_fail", result.expected_to_fail);
  field("expected_kinds", result.expected_kinds);
  field("flaky", result.flaky);
  field("flakes", result.flakes);
  field("reproducer", result.reproducer);
}

template <class AnyMismatch, class Field>
void mismatch_fields(AnyMismatch& mismatch, const Field& field) {
  field("buffer", mismatch.buffer);
  field("index", mismatch.index);
  field("expected", mismatch.expected);
  field("actual", mismatch.actual);
  field("differing", mismatch.differing);
}

template <class AnyFinding, class Field>
void finding_fields(AnyFinding& finding, const Field& field) {
  field("message", finding.message);
  field("file", finding.file);
  field("line", finding.line);
}

/// To a picosecond, which drops the noise of binary fractions from the file.
double rounded(double microseconds) { return std::round(microseconds * 1e6) / 1e6; }

Json parts_json(const std::vector<PassTime>& parts) {
  Json json = Json::array();
  for (const PassTime& part : parts) {
    json.push_back({{"name", part.name}, {"median_us", rounded(part.median_us)}});
    write_if_set(json.back(), "registers", part.registers);
    write_if_set(json.back(), "spills", part.spills);
  }
  return json;
}

std::vector<PassTime> read_parts(const Json& json, const char* key) {
  std::vector<PassTime> parts;
  for (const Json& part : json.value(key, Json::array())) {
    parts.push_back({part.at("name").get<std::string>(), part.at("median_us").get<double>()});
    read_if_present(part, "registers", parts.back().registers);
    read_if_present(part, "spills", parts.back().spills);
  }
  return parts;
}

void write_timing(Json& json, const Timing& timing) {
  json["median_us"] = rounded(timing.median_us);
  json["ci_us"] = {rounded(timing.ci_us.low), rounded(timing.ci_us.high)};
  auto samples = timing.samples_us;
  for (auto& list : samples) std::ranges::transform(list, list.begin(), rounded);
  json["samples_us"] = samples;
  json["items_per_s"] = timing.items_per_s;
  json["bytes_per_s"] = timing.bytes_per_s;
  write_if_set(json, "copy_ratio", timing.copy_ratio);
  write_if_set(json, "cub_ratio", timing.cub_ratio);
  write_if_any(json, "cub_way", timing.cub_way);
  write_if_any(json, "cub_tie", timing.cub_tie);
  if (!timing.ways.empty()) json["ways"] = parts_json(timing.ways);
  json["passes"] = parts_json(timing.passes);
  if (!timing.stages.empty()) json["stages"] = parts_json(timing.stages);
}

Timing read_timing(const Json& json) {
  Timing timing{.median_us = json.at("median_us").get<double>()};
  std::array interval{timing.median_us, timing.median_us};
  read_if_present(json, "ci_us", interval);
  timing.ci_us = {interval[0], interval[1]};
  timing.samples_us = {{timing.median_us}};
  read_if_present(json, "samples_us", timing.samples_us);
  const auto is_usable = [](const std::vector<double>& samples) {
    return !samples.empty() && std::ranges::min(samples) > 0;
  };
  if (timing.median_us <= 0 || timing.samples_us.empty() ||
      !std::ranges::all_of(timing.samples_us, is_usable)) {
    throw InputError("{} has a time that is missing or not above 0", json.at("id").dump());
  }
  read_if_present(json, "items_per_s", timing.items_per_s);
  read_if_present(json, "bytes_per_s", timing.bytes_per_s);
  read_if_present(json, "copy_ratio", timing.copy_ratio);
  read_if_present(json, "cub_ratio", timing.cub_ratio);
  read_if_present(json, "cub_way", timing.cub_way);
  read_if_present(json, "cub_tie", timing.cub_tie);
  timing.ways = read_parts(json, "ways");
  timing.passes = read_parts(json, "passes");
  timing.stages = read_parts(json, "stages");
  return timing;
}

}  // namespace

Json params_json(const Params& params) {
  Json json = Json::object();
  for (const auto& [name, value] : params) {
    const Axis* axis = find_axis(name);
    const Json number = axis == nullptr || axis->kind == Axis::Kind::number
                            ? Json::parse(value, nullptr, /*allow_exceptions=*/false)
                            : Json();
    json[name] = number.is_number() || number.is_boolean() ? number : Json(value);
  }
  return json;
}

Params params_from(const Json& json) {
  Params params;
  for (const auto& [name, value] : json.items()) {
    params[name] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return params;
}

void to_json(Json& json, const Tool& tool) {
  json = {{"version", tool.version}};
  write_if_any(json, "commit", tool.commit);
  write_if_any(json, "cub_version", tool.cub_version);
}

void from_json(const Json& json, Tool& tool) {
  const auto read = reader(json);
  read("version", tool.version);
  read("commit", tool.commit);
  read("cub_version", tool.cub_version);
}

void to_json(Json& json, const Device& device) {
  device_fields(device, writer(json));
  subgroup_fields(device.subgroup, writer(json["subgroup"]));
  limit_fields(device.limits, writer(json["limits"]));
  optional_features(device.limits, [&](const char* name, bool is_there) {
    if (is_there) json["limits"][name] = true;
  });
  sparse_device_fields(device, sparse_writer(json));
}

void from_json(const Json& json, Device& device) {
  device_fields(device, reader(json));
  if (json.contains("subgroup")) subgroup_fields(device.subgroup, reader(json.at("subgroup")));
  if (json.contains("limits")) {
    limit_fields(device.limits, reader(json.at("limits")));
    optional_features(device.limits, [&](const char* name, bool& is_there) {
      read_if_present(json.at("limits"), name, is_there);
    });
  }
  sparse_device_fields(device, reader(json));
}

void to_json(Json& json, const Result& result) {
  json = {{"id", result.id},
          {"device", result.device},
          {"primitive", result.primitive},
          {"params", params_json(result.params)},
          {"status", name_of(result.status)}};
  if (!result.message.empty()) json["message"] = result.message;
  if (result.mismatch) mismatch_fields(*result.mismatch, writer(json["mismatch"]));
  if (!result.command.empty()) json["command"] = result.command;
  if (result.timing) write_timing(json, *result.timing);
  write_if_set(json, "scratch_bytes", result.scratch_bytes);
  write_if_set(json, "repeatable", result.repeatable);
  sparse_result_fields(result, sparse_writer(json));
  json["warnings"] = result.warnings;
  for (const Finding& finding : result.findings) {
    json["findings"].push_back(
        {{"kind", Finding::kind_names.at(static_cast<std::size_t>(finding.kind))}});
    finding_fields(finding, sparse_writer(json["findings"].back()));
  }
}

void from_json(const Json& json, Result& result) {
  json.at("id").get_to(result.id);
  json.at("device").get_to(result.device);
  json.at("primitive").get_to(result.primitive);
  result.params = params_from(json.at("params"));
  result.status = enum_named<Status>("status", json.at("status").get<std::string>(), status_names);
  if (result.status == Status::pass && json.contains("median_us"))
    result.timing = read_timing(json);
  if (json.contains("mismatch"))
    mismatch_fields(result.mismatch.emplace(), reader(json.at("mismatch")));
  const auto read = reader(json);
  read("message", result.message);
  read("command", result.command);
  read("scratch_bytes", result.scratch_bytes);
  read("repeatable", result.repeatable);
  sparse_result_fields(result, read);
  read("warnings", result.warnings);
  for (const Json& stored : json.value("findings", Json::array())) {
    Finding& finding = result.findings.emplace_back();
    finding.kind = enum_named<Finding::Kind>("kind", stored.at("kind").get<std::string>(),
                                             Finding::kind_names);
    finding_fields(finding, reader(stored));
  }
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gpuprim
