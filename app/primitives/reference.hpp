#pragma once

// What a case's input should become, stage by stage.

#include "primitives/primitive.hpp"

namespace gpuprim {

/// Every stage's outputs. `below` must be a number.
Reference reference_of(const Case& subject, const Array& input, std::uint64_t sum_depth);

/// The case with `below`, if it is `median`, as that of the items that the first compact takes.
Case with_median_resolved(Case subject, const Array& input);

/// Throws InputError if a stage would take items that have no meaning for it.
void check_stage_inputs(const Case& subject, const Array& input);

}  // namespace gpuprim
