#pragma once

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

/// A case that is expected to fail and got slower has failed the gate as expected, so this keeps
/// its right answer from counting as an unexpected pass.
void settle_expected_slowdowns(Report& report);

}  // namespace gpuprim
