#pragma once

// A folder that repeats a failure without gpuprim.

#include <string>

#include "export/package.hpp"
#include "report/report.hpp"

namespace gpuprim {

/// Creates a folder in `parent` that is named after the failure, and was not there before.
std::string new_reproducer_folder(const std::string& parent, const Result& failure);

/// `report` has the one failure. The worker has already left the wrong outputs and the driver's
/// notes in the folder, as far as there are any.
void write_reproducer(const std::string& folder, const Package& package, const Report& report,
                      std::uint32_t rounds);

}  // namespace gpuprim
