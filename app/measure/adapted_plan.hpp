#pragma once

// The two ways in which an exported header uses a Plan that a benchmark does not: on smaller
// buffers than it was made for, and in place. The worker verifies them and the header records them,
// both from what is here.

#include <vector>

#include "plan/device.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

std::vector<Port> inputs_and_outputs(const Case& subject);

/// The same case with another `n`, and with its count cut to that.
Case with_capacity(Case subject, std::uint64_t capacity);

/// Whether the case means the same with this `n`: each of its inputs and outputs then has an item
/// for each place, or else stays as large as it is.
bool scales_to(const Case& subject, std::uint64_t capacity);

/// Kernels may size the state that they keep by the capacity that they were planned for, so that is
/// never changed. A run on smaller buffers starts with this step instead, which cuts the count to
/// `capacity`. It writes the result to one more buffer after the Plan's own, for the others to
/// read.
Step clamping_step(const Plan& plan, std::uint64_t capacity, const Device& device);

/// The Plan on the inputs and outputs of a smaller case that it scales to.
Plan fitted_to(Plan plan, const Case& smaller, const Device& device);

/// The outputs that may be the very buffer of their `in_place_of`. Only the built-in sorts have
/// any.
std::vector<Port> in_place_outputs(const Case& subject);

/// Kernels may write an output while others still read the input. So a run in place gives them
/// scratch as that input, and starts with this step, which copies the caller's items there.
Step staging_step(const Plan& plan, const Port& output, const Device& device);

/// The Plan with all of `in_place_outputs` in place.
Plan in_place(Plan plan, const Case& subject, const Device& device);

}  // namespace gpuprim
