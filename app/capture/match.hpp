#pragma once

#include "capture/flow.hpp"
#include "capture/judge.hpp"

namespace gpuprim::capture {

/// One reading of some of a program's work as a primitive.
struct Match {
  Case subject;
  /// By port. Each span is exactly that of the items.
  std::map<std::string, View> inputs;
  std::map<std::string, View> outputs;
  /// The strictest under which the program's own answer is right.
  Contract contract;
  Steps steps;
  /// Whether so many items agree that it cannot be chance.
  bool is_certain = false;
  /// If nothing but its answer says where its input ends: how many items that binding holds.
  std::uint64_t capacity = 0;
  /// If the answer is only nearly right: its first wrong item.
  std::string fault;
};

struct Readings {
  /// The fullest first.
  std::vector<Match> matches;
  std::optional<Match> near_miss;
  /// Whether something agreed, but on data that other work would have answered in the same way.
  bool has_dull_data = false;
  /// If it was right on a constant input: its steps, which are no primitives of their own.
  Steps dull_steps;
  /// Whether there were too many ways to pair its buffers to try them all.
  bool is_cut_short = false;
};

}  // namespace gpuprim::capture
