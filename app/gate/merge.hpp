#pragma once

#include <vector>

#include "report/report.hpp"

namespace gpuprim {

/// One report from several, such as a fleet's shards. Devices stay apart unless they are the same
/// GPU on the same driver. A case that ran there more than once gets all of its processes, but a
/// run that is given twice counts once.
Report merge(std::vector<Report> reports);

}  // namespace gpuprim
