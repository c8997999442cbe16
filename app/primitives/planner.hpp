#pragma once

// From a case to its ports, its Plan and its reference.

#include <vector>

#include "plan/builder.hpp"
#include "primitives/primitive.hpp"
#include "primitives/profile.hpp"

namespace gpuprim {

/// `input`, and `input_values` and `count` if the case has them.
std::vector<Port> inputs_of(const Case& subject);
std::vector<Port> outputs_of(const Case& subject);

/// A builder that holds the case's inputs and outputs, ready for its steps.
PlanBuilder builder_with_ports(const Case& subject, const Device& device);

/// Resolves `auto` to the first of `choices` that the device can run. Throws Unsupported if there
/// is none.
Plan plan_case(const Case& subject, const Device& device, const std::vector<Choice>& choices);

Reference reference_of(const Case& subject, const Array& input, std::uint64_t sum_depth);

}  // namespace gpuprim
