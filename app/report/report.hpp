#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "measure/result.hpp"
#include "plan/device.hpp"
#include "report/comparison.hpp"
#include "report/provenance.hpp"
#include "report/trend.hpp"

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
  Tool tool;
  std::string name;
  std::vector<Run> runs;
  /// Whether a warning or an unexpected pass fails it, and whether an inconclusive verdict does.
  bool strict = false;
  bool fail_inconclusive = false;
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
  /// Why the comparison cannot pass whatever its verdicts, such as an interrupted base.
  Names gaps;
  /// Of a merged job, each as K/N.
  Names missing_shards;
  /// Of `check`: the most items on which a case passed, and what it did not try, with the reasons.
  std::uint64_t largest_n = 0;
  Names left_out;
  /// Those of the run as a whole. Each result has its own too.
  Names warnings;
  std::optional<std::vector<Trend>> trends;
  std::vector<HistoryFile> history;

  const Device& device(const std::string& key) const;
  std::size_t count(Status status) const;
  bool is_all_skipped() const {
    return !results.empty() && count(Status::skipped) == results.size();
  }
  bool is_one_shard() const { return !runs.empty() && runs.back().shard.of > 1; }
  /// Those of all its runs. A label that differs between them has each of its values, in a list.
  Params labels() const;
};

inline constexpr const char* software_notice =
    "this is a software device, so these are not GPU timings";

}  // namespace gpuprim
