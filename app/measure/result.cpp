#include "measure/result.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "base/errors.hpp"
#include "experiment/axes.hpp"
#include "primitives/chain.hpp"
#include "primitives/common/values.hpp"

namespace gpuprim {
namespace {

/// Which of CUB's ways is the fastest may differ from process to process.
Params conditions_of(const Result& result) {
  Params params = result.params;
  if (result.param("backend") == "cub") params.erase("algorithm");
  return params;
}

double timer_difference_us(const std::vector<Device>& devices, const std::string& key) {
  const auto device = std::ranges::find(devices, key, &Device::key);
  if (device == devices.end()) return 0;
  const auto& empty = device->empty_region_us;
  if (!empty.contains("cub") || !empty.contains("vulkan")) return 0;
  return std::abs(empty.at("cub") - empty.at("vulkan"));
}

void require_same_conditions(const Result& one, const Result& other) {
  if (one.timing && other.timing &&
      (conditions_of(one) != conditions_of(other) || one.validated != other.validated)) {
    throw InputError(
        "{} ran twice on one device with different parameters, input or validation, so its times "
        "cannot be pooled",
        one.id);
  }
}

}  // namespace

std::vector<double> Timing::process_medians() const {
  std::vector<double> medians;
  medians.reserve(samples_us.size());
  for (const std::vector<double>& samples : samples_us) medians.push_back(median(samples));
  return medians;
}

std::size_t Timing::sample_count() const {
  std::size_t count = 0;
  for (const std::vector<double>& samples : samples_us) count += samples.size();
  return count;
}

void Excuses::add(const Excuses& more) {
  is_for_all = is_for_all || more.is_for_all;
  for (const std::string& kind : more.kinds) add_distinct(kinds, kind);
}

void Result::excuse(const Excuses& given) {
  expected_kinds = given.is_for_all ? Names() : given.kinds;
  if (!is_failure(status)) {
    expected_to_fail =
        std::ranges::any_of(status_names, [&](auto kind) { return given.cover(kind); });
    return;
  }
  // A flaky case's last try must not hide what an earlier one found.
  expected_to_fail =
      given.cover(name_of(status)) && std::ranges::all_of(flakes, [&](const std::string& flake) {
        return given.cover(split(flake, ':').front());
      });
}

Result result_for(const Case& subject) {
  Result result{
      .id = case_id(subject), .primitive = subject.primitive->name, .params = subject.values};
  for (const Primitive* stage : subject.primitive->parts()) {
    for (const Axis* axis : stage->axes) {
      if (axis->unset_value != nullptr)
        result.params.emplace(axis->name, axis->unset_value(subject));
      if (is_opt_in(*subject.primitive, *axis) && subject.is(axis->name, axis->default_value))
        result.params.erase(axis->name);
    }
  }
  if (!subject.data_hash().empty()) result.params["input_hash"] = subject.data_hash();
  return result;
}

void fail_unless_repeatable(Result& result) {
  if (result.status != Status::pass || result.repeatable.value_or(true)) return;
  result.status = Status::wrong;
  result.timing.reset();
  result.message = fmt::format(
      "the sum is within its error bound, but its bits were not the same in all {} runs, which "
      "--require-repeatable demands",
      result.verified_runs);
}

void add_flakes(Result& result, const Names& flakes) {
  for (const std::string& flake : flakes) {
    add_distinct(result.flakes, flake);
    if (flake.starts_with(name_of(Status::wrong))) result.timing.reset();
  }
}

Result combine_processes(const std::vector<Result>& results) {
  auto failed = std::ranges::find(results, Status::wrong, &Result::status);
  if (failed == results.end()) failed = std::ranges::find_if(results, is_failure, &Result::status);
  if (failed != results.end()) return *failed;
  const auto passed = std::ranges::find(results, Status::pass, &Result::status);
  Result combined = passed == results.end() ? results.front() : *passed;
  const auto differs = [&](const Result& other) {
    return other.repeatable.has_value() && other.output_hash != combined.output_hash;
  };
  if (combined.repeatable.has_value() && std::ranges::any_of(results, differs)) {
    combined.repeatable = false;
    combined.output_hash.clear();
  }
  for (const Result& result : results) add_flakes(combined, result.flakes);
  if (!combined.timing || results.size() == 1) return combined;

  Timing& timing = *combined.timing;
  timing.samples_us.clear();
  combined.verified_runs = 0;
  std::vector<double> copy_ratios;
  for (const Result& result : results) {
    combined.verified_runs += result.verified_runs;
    for (const std::string& warning : result.warnings) add_distinct(combined.warnings, warning);
    if (!result.timing) continue;
    const auto& lists = result.timing->samples_us;
    timing.samples_us.insert(timing.samples_us.end(), lists.begin(), lists.end());
    if (result.timing->copy_ratio) copy_ratios.push_back(*result.timing->copy_ratio);
  }
  // Processes differ by more than one process's samples do, so each counts as one observation.
  const std::vector<double> medians = timing.process_medians();
  const double speedup = timing.median_us / median(medians);
  timing.median_us = median(medians);
  timing.ci_us = median_interval(medians);
  timing.items_per_s *= speedup;
  timing.bytes_per_s *= speedup;
  if (!copy_ratios.empty()) timing.copy_ratio = median(copy_ratios);
  return combined;
}

std::vector<Result> combine_by_id(std::vector<Result> results) {
  std::map<std::string, std::size_t> places;
  std::vector<std::vector<Result>> by_id;
  for (Result& result : results) {
    const auto [place, is_new] = places.emplace(result.device + "/" + result.id, by_id.size());
    if (is_new) by_id.emplace_back();
    if (!is_new) require_same_conditions(by_id[place->second].front(), result);
    by_id[place->second].push_back(std::move(result));
  }
  results.clear();
  for (const std::vector<Result>& processes : by_id)
    results.push_back(combine_processes(processes));
  return results;
}

void add_cub_ratios(std::vector<Result>& results, const std::vector<Device>& devices) {
  const auto key_of = [](const Result& result) {
    return result.device + "/" + group_key(result.primitive, result.params);
  };
  std::map<std::string, const Result*> baselines;
  for (const Result& result : results) {
    if (result.timing && result.param("backend") == "cub") baselines[key_of(result)] = &result;
  }
  for (Result& result : results) {
    if (!result.timing || result.param("backend") == "cub") continue;
    const auto found = baselines.find(key_of(result));
    if (found == baselines.end()) continue;
    Timing& timing = *result.timing;
    const double cub_us = found->second->timing->median_us;
    timing.cub_ratio = cub_us / timing.median_us;
    timing.cub_way = found->second->param("algorithm");
    timing.cub_tie = cub_us >= timing.median_us &&
                     cub_us - timing.median_us <= timer_difference_us(devices, result.device);
  }
}

}  // namespace gpuprim
