#pragma once

// Which axes, tuning parameters and values belong to which primitive.

#include "experiment/experiment.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

/// Whether the primitive has this axis or tuning parameter, among the others that are `given`.
bool applies(const std::string& name, const Primitive& primitive, const Sweeps& given,
             const ExperimentSet& set);

/// The sweep's values that the primitive has. Throws InputError if that is none of them.
Sweep narrowed(const std::string& name, Sweep sweep, const Primitive& primitive,
               const Sweeps& given, const ExperimentSet& set);

/// Throws InputError for a sweep, or one of its values, that none of the primitives has.
void require_used(const Sweeps& sweeps, const Names& primitives, const Sweeps& given,
                  const ExperimentSet& set);

}  // namespace gpuprim
