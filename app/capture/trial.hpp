#pragma once

#include "capture/replay.hpp"
#include "measure/runner.hpp"

namespace gpuprim::capture {

/// A manifest that has given the right answer on the program's own input.
struct Verified {
  Terms terms;
  /// What was assumed, and what else the user should know, in sentences.
  Names remarks;
  /// Whether it is also right on generated input, so that the match was no accident.
  bool is_general = false;
  /// Whether it is right on at least the plainest of that.
  bool is_plausible = false;
};

/// Runs the chain to find the strictest terms on which it is right. `folder` is the replay's.
/// Throws Unsupported, with the reason, if it is not right on any.
Verified verify(const Trace& trace, const Match& match, const Replay& replay,
                const std::string& folder, Runner& runner);

/// Writes `input.npy`.
void save_input(const Trace& trace, const Match& match, ElementType type,
                const std::string& folder);

}  // namespace gpuprim::capture
