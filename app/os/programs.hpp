#pragma once

// Running other programs, such as shader compilers.

#include <optional>
#include <string>

#include "base/text.hpp"

namespace gpuprim {

/// A new folder that is removed, with all in it, with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

struct ProgramOutcome {
  bool succeeded = false;
  /// Its standard output and standard error together.
  std::string output;
};

/// Runs a program from the PATH to its end, with no shell. Returns nothing if there is no such
/// program.
std::optional<ProgramOutcome> run_program(Names words);

}  // namespace gpuprim
