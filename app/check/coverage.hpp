#pragma once

#include <map>
#include <string>

#include "report/report.hpp"

namespace gpuprim {

/// How far a run of `check` has reached, and where it had to stop.
class Coverage {
 public:
  /// `may_fold` says whether a skip of this case may be stated as a limit, in place of its result.
  void add(const Result& result, std::uint64_t items, bool may_fold);
  void add_too_slow(const std::string& primitive, std::uint64_t items);

  /// Adds this to the report. Skipped cases that are larger than any that passed show a limit, so
  /// one line takes their place.
  void describe(Report& report) const;

 private:
  std::uint64_t largest_ = 0;
  /// The sizes of the cases that may be folded, by id.
  std::map<std::string, std::uint64_t> skipped_;
  /// The least size that was left out for its time, by primitive.
  std::map<std::string, std::uint64_t> too_slow_;
};

}  // namespace gpuprim
