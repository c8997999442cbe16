#pragma once

#include "gate/case_list.hpp"
#include "gate/verdict.hpp"
#include "report/report.hpp"

namespace gpuprim {

struct GateRules {
  Margins margins;
  bool cross_device = false;
  /// The sides were given different inputs on purpose.
  bool inputs_may_differ = false;
};

/// `latest`, with a judgement of each case against `base` and a list of what else changed.
/// Throws InputError for times that cannot be compared.
Report compare(Report base, Report latest, const GateRules& rules);

/// Marks the verdicts that the list, or the results' own marks, excuse. A case that got slower as
/// expected is no unexpected pass, and one that was expected to and did not is one.
void excuse_verdicts(Report& report, const CaseList& expected);

}  // namespace gpuprim
