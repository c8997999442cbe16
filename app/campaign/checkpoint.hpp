#pragma once

#include <optional>
#include <string>

#include "campaign/output.hpp"

namespace gpuprim {

/// Keeps a run's finished cases in a journal beside its `-o` file, until that file holds them.
/// Without `-o` it keeps nothing.
class Checkpoint {
 public:
  /// `start` has this run's record and devices, and no results. With `--resume`, it gets the runs,
  /// results and winners of the earlier parts. Throws InputError if those were another run's.
  Checkpoint(const Options& options, Report& start);

  void add(const std::vector<Result>& results, const std::vector<Winner>& winners = {});

  /// Publishes the report. An interrupted one never replaces another run's file.
  void finish(const Report& report, Options outputs, const FileWriter& write_own);

 private:
  std::optional<Report> unfinished_run();
  void put_other_journal_aside();

  /// The first JSON file among the outputs, or else the first of them.
  std::string output_;
  std::string journal_;
  /// Whether `output_` holds an earlier part of this run.
  bool owns_output_ = false;
  /// The journal is not touched until there is something to add. Until then it may be another
  /// run's.
  bool has_added_ = false;
  bool has_other_journal_ = false;
  /// What the journal holds, or will start with.
  Report so_far_;
};

}  // namespace gpuprim
