#pragma once

// Gathers what a history's files say of each case.

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "experiment/selection.hpp"
#include "gate/trend.hpp"
#include "report/report.hpp"

namespace gpuprim {

/// Empty for a file that does not say.
std::string start_of(const Report& report);
double start_in_seconds(const Report& report);

struct StoredReport {
  std::string file;
  Report report;
  /// Parsed once, since every case asks for it.
  double start_s = start_in_seconds(report);
};

/// One case on one model of device, or on one card of that model.
struct CaseHistory {
  std::string id;
  std::string device;
  /// Only a card has one.
  std::string uuid;
  std::string input_hash;
  std::vector<Observation> observations;
  /// Each process's samples, with the id of its run.
  std::set<std::pair<std::string, std::vector<double>>> seen;
  /// Its result in the newest file that has one.
  const Result* newest = nullptr;
  /// The files that have it.
  std::vector<std::size_t> runs;
  std::vector<TrendFailure> failures;
  std::string note;
  /// A model's results again, divided among its cards.
  std::vector<CaseHistory> cards;

  void add(const Result& result, const Device& on, std::size_t run, const StoredReport& stored);
};

/// One for each case and model that has a time or a failure. They point into `stored`.
std::vector<CaseHistory> case_histories_in(const std::vector<StoredReport>& stored,
                                           const Selection& selection);

}  // namespace gpuprim
