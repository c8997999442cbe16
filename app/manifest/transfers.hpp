#pragma once

// A manifest's `fill` and `copy` steps.

#include "manifest/scope.hpp"

namespace gpuprim {

bool is_transfer(const Node& step);
/// Throws InputError unless the step has just the keys of a fill or of a copy.
void check_transfer(const Node& step);

void add_timed_transfer(const Node& step, Scope& scope);
void add_timed_clear(Slice slice, Scope& scope);

/// Untimed steps may only carry the inputs into the shaders' own buffers, pad them, and carry the
/// answer out. These throw InputError for one that could do any of the primitive's work.
void add_steps_before(const Node& root, Scope& scope);
void add_steps_after(const Node& root, Scope& scope);

/// Moves the steps of `before` that neither carry an input in nor pad one to the start of the timed
/// region. It comes after all the passes have been added.
void time_set_up(PlanBuilder& builder);

}  // namespace gpuprim
