#pragma once

// From a case to its Plan.

#include <vector>

#include "plan/builder.hpp"
#include "planner/profile.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

/// The primitive's algorithms or, for a manifest, one with no name and no `plan`.
std::vector<Algorithm> algorithms_for(const Case& subject);

/// A builder that holds the case's inputs and its first stage's outputs, ready for that stage's
/// steps.
PlanBuilder builder_with_ports(const Case& subject, const Device& device);

/// Resolves `auto` to the first of `choices` that the device can run. Throws Unsupported if there
/// is none.
Plan plan_case(const Case& subject, const Device& device, const std::vector<Choice>& choices);

}  // namespace gpuprim
