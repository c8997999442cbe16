#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "experiment/sources.hpp"

namespace gpuprim {

/// The values that the user gave for an axis or a tuning parameter.
struct Sweep {
  Names values;
  /// Where they were given, such as "--n" or "nightly.json:12".
  std::string place;
  /// The file that paths are relative to, if any.
  std::string origin;
};

using Sweeps = std::map<std::string, Sweep>;

struct Experiment {
  Names primitives;
  Sweeps sweeps;
};

struct ExperimentSet {
  std::string name;
  Sweeps defaults;
  std::vector<Experiment> experiments;
  /// From the command line.
  Sweeps overrides;
  /// Copies of the set share this, so that an input that is a pipe is read once for all of them.
  std::shared_ptr<Params> input_copies = std::make_shared<Params>();
  std::shared_ptr<KernelSources> sources = std::make_shared<KernelSources>();

  /// The source that one of the values of `kernel` stands for.
  const KernelSource& source_of(const std::string& kernel, const Sweep& among) const;
};

ExperimentSet read_experiment_file(const std::string& path);

/// From a comma-separated list.
Names parse_primitives(const std::string& list);

}  // namespace gpuprim
