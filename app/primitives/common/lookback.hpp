#pragma once

// The host's side of kernels/lib/lookback.glsl.

#include <vector>

#include "primitives/algorithm.hpp"

namespace gpuprim {

/// A state of kernels/sort/onesweep/gather.glsl has this many bits for a count of items, and the
/// rest of a word for a count of tiles. That sets the largest case that any primitive gathers.
inline constexpr std::uint32_t gather_count_bits = 23;

/// `ticket`, `patience` and `stall`, followed by `others`.
std::vector<Parameter> ticket_parameters(const std::vector<Parameter>& others);
/// The same with `gather`.
std::vector<Parameter> lookback_parameters(const std::vector<Parameter>& others = {});

/// Tiles that seem never to run, with and without `gather`.
std::vector<Params> lookback_stresses();

/// The macros of a kernel that waits for other tiles. Throws Unsupported for an emulated subgroup.
Constants waiting_constants(const PlanBuilder& builder, const Shape& shape, std::uint32_t patience,
                            std::uint32_t stall);

/// The same from `ticket_parameters`, with TICKET.
Constants ticket_constants(const PlanBuilder& builder, const Shape& shape, const Tuning& tuning);
/// The same from `lookback_parameters`, with GATHER too.
Constants lookback_constants(PlanBuilder& builder, const Shape& shape, const Tuning& tuning);

/// Adds `count` states, all of which every run must write. They then need no clearing.
Slice add_fixed_states(PlanBuilder& builder, std::uint64_t count);
/// Adds the tiles' states, and a step to clear them if they need one.
Slice add_tile_states(PlanBuilder& builder, const Shape& shape);

}  // namespace gpuprim
