#pragma once

#include "capture/array_cache.hpp"
#include "capture/candidate.hpp"
#include "capture/match.hpp"

namespace gpuprim::capture {

class Matcher {
 public:
  Matcher(const Trace& trace, const std::vector<Candidate>& candidates)
      : trace_(&trace), candidates_(&candidates), cache_(trace) {}

  /// Of the work that ends with this dispatch. If that repeats earlier work on the same input, they
  /// are of the first run. Unless it `wants_all`, it stops at a full one.
  Readings ending_at(std::size_t end, bool seeks_faults, bool wants_all = false);

 private:
  class Search;

  const Trace* trace_;
  const std::vector<Candidate>* candidates_;
  ArrayCache cache_;
};

}  // namespace gpuprim::capture
