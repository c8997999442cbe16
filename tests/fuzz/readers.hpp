#pragma once

// The readers of users' text and files, for the property tests and for libFuzzer.

#include <string>
#include <vector>

namespace gpuprim::test {

struct Reader {
  std::string name;
  /// Valid inputs to start from.
  std::vector<std::string> samples;
  /// Throws std::logic_error if what it read breaks a rule that every result must keep.
  void (*read)(const std::string& bytes);

  /// False if it refused the bytes with a message. Any other exception gets out.
  bool accepts(const std::string& bytes) const;
};

std::vector<Reader> all_readers();

}  // namespace gpuprim::test
