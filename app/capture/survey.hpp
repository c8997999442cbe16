#pragma once

#include <set>

#include "capture/candidate.hpp"
#include "capture/trace.hpp"
#include "measure/runner.hpp"

namespace gpuprim::capture {

/// Some of a program's dispatches, and what they turned out to be.
struct Chain {
  enum class Kind : std::uint8_t { recognised, suspected, unrecognised };

  Kind kind = Kind::unrecognised;
  /// It has no primitive if the chain resembles none.
  Case subject;
  std::size_t dispatches = 0;
  /// Where its manifest and the files of that are. Empty if it can have none.
  std::string folder;
  /// A suspected chain's first wrong item, or why another is not recognised.
  std::string reason;
  Names remarks;
};

/// Finds the primitives in the traces of one run. Repeats of a chain count once.
class Survey {
 public:
  /// Each chain gets a folder of its own within `folder`.
  Survey(const Names& primitives, std::string folder, Launch launch)
      : candidates_(candidates_among(primitives)),
        folder_(std::move(folder)),
        launch_(std::move(launch)) {}

  /// After an interrupt, it keeps what it has found so far.
  void add(const Trace& trace);
  /// In the order in which they ran.
  const std::vector<Chain>& chains() const { return chains_; }

 private:
  class OfTrace;

  /// On the device of that name, unless the user has chosen another.
  Runner& runner_for(const std::string& device);
  std::string new_folder();

  std::vector<Candidate> candidates_;
  std::string folder_;
  Launch launch_;
  std::map<std::string, Runner> runners_;
  std::size_t folders_ = 0;
  std::vector<Chain> chains_;
  /// What tells each chain from all but its repeats.
  std::set<std::string> identities_;
};

}  // namespace gpuprim::capture
