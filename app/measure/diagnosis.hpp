#pragma once

// Finds evidence that something other than a fault in the kernels made an answer wrong.

#include "measure/bound_plan.hpp"
#include "measure/dataset.hpp"
#include "measure/result.hpp"

namespace gpuprim {

/// Runs the plan again with a probe: see shaders/loop_probe.hpp.
bool are_loops_cut(Plan plan, BufferPool& pool, Dataset& dataset);

/// Whether the device takes the input's denormals for zeros, and the answer is right once they are.
bool are_denormals_flushed(const BoundPlan& bound, const Dataset& dataset);

/// Whether the item would be right if the input's denormals were zeros.
bool is_right_without_denormals(const Mismatch& mismatch, const Dataset& dataset, Leeway leeway);

/// Whether the item is within the bounds of a sum that adds all its items in a row.
bool is_right_for_a_serial_sum(const Mismatch& mismatch, Dataset& dataset, Leeway leeway);

}  // namespace gpuprim
