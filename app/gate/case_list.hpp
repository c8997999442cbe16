#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace gpuprim {

/// The cases that a flag such as `--expect-fail` names, by ids and globs.
class CaseList {
 public:
  struct Line {
    std::string glob;
    /// Such as "fails.txt:12". Empty for a value of the flag itself.
    std::string place;
  };

  /// Takes a glob, or `@FILE` for a file with one on each line. Throws InputError.
  void add(const std::string& value);

  bool has(const std::string& id) const;
  /// The lines that match none of the ids.
  std::vector<Line> unmatched(const Names& ids) const;
  const Names& files() const { return files_; }

 private:
  void add_line(const std::string& glob, const std::string& place);

  std::vector<Line> lines_;
  /// Lists hold thousands of plain ids, which are looked up rather than matched one by one.
  std::set<std::string> literals_;
  Names globs_;
  Names files_;
};

}  // namespace gpuprim
