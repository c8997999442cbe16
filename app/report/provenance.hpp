#pragma once

#include <map>
#include <string>

#include "base/text.hpp"
#include "experiment/selection.hpp"
#include "measure/tool.hpp"

namespace gpuprim {

/// What set one side of `ab` apart.
struct SideSettings {
  std::string executable;
  Params environment;
  /// Axes and tuning parameters, each with its values.
  Params set;
  Tool tool;
};

/// One invocation that measured. A run that was resumed has one for each part.
struct Run {
  std::string id;
  /// ISO 8601, in UTC.
  std::string started;
  std::string host;
  std::string command;
  Params labels;
  Shard shard;
  /// A hash of its cases before any were filtered out, which all the shards of a job share.
  std::string job;
  /// A hash of what else must stay the same for `--resume`.
  std::string settings;
  /// Until the run has finished: the hash of each file that its kernels and their tuning come from,
  /// and of each executable and library that its worker had loaded.
  Params sources;
  Params libraries;
  /// The id of the part that this one goes on from.
  std::string resumes;
  std::map<std::string, SideSettings> sides;
};

}  // namespace gpuprim
