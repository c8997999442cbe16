#pragma once

#include "base/text.hpp"
#include "os/process.hpp"

namespace gpuprim::capture {

struct Limits {
  /// Of the submissions that have a dispatch, counting from 1.
  std::uint64_t first_submission = 1;
  std::uint64_t last_submission = 1000;
  /// Of the traces on the disk, and of the copies in the program's memory.
  std::uint64_t bytes = std::uint64_t{4} << 30;
};

/// Runs the command to its end under the Vulkan layer, which leaves its traces in `folder`. Throws
/// InputError if it cannot be started.
ProgramEnd record(const Names& command, const std::string& folder, const Limits& limits);

}  // namespace gpuprim::capture
