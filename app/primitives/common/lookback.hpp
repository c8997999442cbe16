#pragma once

// The host's side of kernels/lib/lookback.glsl.

#include <vector>

#include "primitives/algorithm.hpp"

namespace gpuprim {

/// A state of kernels/sort/onesweep/gather.glsl has this many bits for a count of items, and the
/// rest of a word for a count of tiles. That sets the largest case that any primitive gathers.
inline constexpr std::uint32_t gather_count_bits = 23;

/// The settings of tiles that wait for the tiles before them.
struct Waiting {
  std::uint32_t ticket = 0;
  std::uint32_t patience = 0;
  std::uint32_t stall = 0;

  void bind(const Binder& bind);
};

/// The same, where a small case may gather in place of a look-back.
struct LookBack : Waiting {
  std::uint32_t gather = 0;

  void bind(const Binder& bind);
};

/// The same, for a primitive that is one such dispatch.
struct SinglePassLookBack : LookBack {
  /// Unless this is 0, a case with a count has so many persistent workgroups.
  std::uint32_t groups = 0;

  void bind(const Binder& bind);
};

/// Tiles that seem never to run, with and without `gather`.
std::vector<Params> lookback_stresses();
/// What only a count brings about in an algorithm `lookback` with SinglePassLookBack.
std::vector<Params> single_pass_rare_paths();

/// The macros of a kernel that waits for other tiles. Throws Unsupported for an emulated subgroup.
Constants waiting_constants(const PlanBuilder& builder, const Shape& shape, std::uint32_t patience,
                            std::uint32_t stall);

/// The same with TICKET.
Constants ticket_constants(const PlanBuilder& builder, const Shape& shape, const Waiting& settings);
/// The same with GATHER too, which it turns off for a case that is too large.
Constants lookback_constants(const PlanBuilder& builder, const Shape& shape, LookBack& settings);

/// Adds the step of a kernel that takes its tiles from lookback.glsl, with its macros and its
/// states.
void dispatch_look_back(PlanBuilder& builder, const std::string& name, const std::string& path,
                        const Shape& shape, SinglePassLookBack& settings, Constants constants,
                        NamedArguments arguments);

/// Adds `count` states, all of which every run must write. They then need no clearing.
Slice add_fixed_states(PlanBuilder& builder, std::uint64_t count);
/// Adds the tiles' states, and a step to clear them if they need one.
Slice add_tile_states(PlanBuilder& builder, const Shape& shape);

}  // namespace gpuprim
