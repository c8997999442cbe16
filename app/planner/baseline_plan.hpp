#pragma once

// From a case to the Plans of its CUB baseline.

#include <functional>
#include <vector>

#include "plan/device.hpp"
#include "plan/plan.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

using DryRun = std::function<LibraryNeeds(const LibraryFunction&, bool may_end_in_input)>;

/// One Plan for each of CUB's ways to do the case. Throws Unsupported if it has none, or would
/// give another answer for these inputs.
std::vector<Plan> plan_baselines(const Case& subject, const Device& device, const Arrays& inputs,
                                 const DryRun& dry_run);

}  // namespace gpuprim
