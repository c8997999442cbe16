#pragma once

#include <functional>
#include <string>
#include <vector>

#include "campaign/options.hpp"
#include "report/provenance.hpp"

namespace gpuprim {

using Naming = std::function<std::string(const Case&)>;

/// The cases that a command is about.
struct Job {
  /// The experiment's, if it has one.
  std::string name;
  /// Before `--filter`, `--exclude` and `--shard`, in the order of the results.
  Names ids;
  /// The hashes of the input files.
  Names inputs;
  Names manifests;

  void add(const std::vector<Group>& groups, const Naming& id_of = case_id);
};

/// In the form of `Run::started`, in which a later time sorts later.
std::string utc_time(int hours_from_now = 0);

/// The record of a run that starts now.
Run start_run(const Options& options, const Job& job);

/// Adds what `--resume` must find unchanged. `code_files` are those of the workers.
void fingerprint(Run& run, const Options& options, const Job& job, const Names& code_files);

}  // namespace gpuprim
