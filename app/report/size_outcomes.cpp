#include "report/size_outcomes.hpp"

namespace gpuprim {

SizeOutcomes outcomes_by_size(const std::vector<Result>& results) {
  SizeOutcomes outcomes;
  for (const Result& result : results) {
    if (!is_whole_number(result.param("subgroup")) || result.param("subgroup").size() > 3) continue;
    SizeOutcome& outcome = outcomes[{result.primitive, std::stoul(result.param("subgroup"))}];
    // A size that is native for any shape counts as native.
    if (result.params.contains("subgroup_mode") && outcome.mode != "native") {
      outcome.mode = result.param("subgroup_mode");
    }
    if (!is_failure(outcome.status) && result.status != Status::skipped)
      outcome.status = result.status;
    if (result.timing) outcome.times_us.push_back(result.timing->median_us);
  }
  return outcomes;
}

}  // namespace gpuprim
