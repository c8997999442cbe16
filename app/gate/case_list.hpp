#pragma once

#include <map>
#include <string>
#include <vector>

#include "measure/result.hpp"

namespace gpuprim {

/// The cases that a flag such as `--expect-fail` names, by ids and globs.
class CaseList {
 public:
  struct Line {
    std::string glob;
    Excuses excuses;
    /// Such as "fails.txt:12". Empty for a value of the flag itself.
    std::string place;
  };

  /// With `has_kinds`, an entry may start with a kind of failure, as in `timeout:scan/*`.
  explicit CaseList(bool has_kinds) : has_kinds_(has_kinds) {}

  /// Takes an entry, or `@FILE` for a file with one on each line. Throws InputError.
  void add(const std::string& value);

  Excuses excuses_for(const std::string& id) const;
  bool has(const std::string& id) const { return excuses_for(id).is_for_all; }
  /// The lines that match none of the ids.
  std::vector<Line> unmatched(const Names& ids) const;
  const Names& files() const { return files_; }

 private:
  void add_line(const std::string& entry, const std::string& place);

  bool has_kinds_;
  std::vector<Line> lines_;
  /// Lists hold thousands of plain ids, which are looked up rather than matched one by one.
  std::map<std::string, Excuses> literals_;
  std::vector<Line> globs_;
  Names files_;
};

}  // namespace gpuprim
