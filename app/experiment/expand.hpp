#pragma once

#include <vector>

#include "experiment/experiment.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// Every distinct case, in the order written. Whatever is wrong with them, their input files
/// included, is an InputError here, before any device is opened.
std::vector<Case> expand(const ExperimentSet& set);

}  // namespace gpuprim
