#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "measure/result.hpp"
#include "plan/device.hpp"
#include "report/comparison.hpp"

namespace gpuprim {

/// What `subgroups` found: a size for each primitive that has a correct one.
struct SubgroupAdvice {
  std::map<std::string, std::uint32_t> recommended;
  std::map<std::string, std::uint32_t> largest_correct;
  /// The `subgroup_mode` of each. A size that is not `native` is not one that the device has.
  Params recommended_mode;
  Params largest_correct_mode;
};

/// What `tune` found for one primitive, type and size.
struct Winner {
  /// The id of the case with every tuning parameter at `auto`.
  std::string id;
  std::string device;
  /// The algorithm and its tuning parameters.
  Params use;
  /// The geometric mean over the inputs.
  double median_us = 0;
  /// The time with the present defaults, over this one.
  std::optional<double> speedup;
  /// The finalists that could not be told from it.
  std::vector<Params> ties;
  std::size_t tried = 0;
  std::size_t candidates = 0;
};

/// What a results file holds.
struct Report {
  std::string tool_version;
  std::string name;
  /// Cases are missing because the run was stopped.
  bool interrupted = false;
  /// Cases are missing because `--fail-fast` met a failure.
  bool stopped_early = false;
  std::vector<Device> devices;
  std::vector<Result> results;
  std::optional<SubgroupAdvice> subgroups;
  std::vector<Winner> winners;
  std::optional<std::vector<Judgement>> comparisons;
  /// What else differs between the two sides of a comparison.
  Names changes;

  const Device& device(const std::string& key) const;
  std::size_t count(Status status) const;
};

inline constexpr const char* software_notice =
    "this is a software device, so these are not GPU timings";

}  // namespace gpuprim
