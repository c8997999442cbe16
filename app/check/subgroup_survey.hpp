#pragma once

#include <set>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpuprim {

/// Inputs that expose a wrong subgroup size, as variations of a case that is timed at that size.
/// The `fixed` axes keep their values.
std::vector<Case> hard_cases_for(const Case& timed, const std::set<std::string>& fixed);

/// The fastest size at which every case passed, native before emulated, and the largest.
SubgroupAdvice advise(const std::vector<Result>& results);

}  // namespace gpuprim
