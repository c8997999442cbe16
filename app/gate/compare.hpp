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

}  // namespace gpuprim
