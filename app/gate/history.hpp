#pragma once

#include <vector>

#include "gate/case_history.hpp"
#include "gate/case_list.hpp"

namespace gpuprim {

/// A report with a trend for each case and model of device that `selection` takes. The files are
/// put in order by when they started, after those that do not say. Throws InputError if none of
/// them has a time or a failure.
Report history_of(std::vector<StoredReport> stored, const Selection& selection, Margins margins,
                  const CaseList& expected);

}  // namespace gpuprim
