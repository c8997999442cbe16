#pragma once

// From a case to its Plan.

#include <functional>
#include <memory>
#include <vector>

#include "plan/builder.hpp"
#include "planner/profile.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {

/// All that planning may know beyond the case: a device, and what `auto` means on it.
struct Target {
  Device device;
  std::vector<Choice> choices;
  /// Only an open device gives these, and only calls into a library need them: the inputs of the
  /// case, and what a call needs, which is found without running it.
  std::function<const Arrays&()> inputs;
  std::function<LibraryNeeds(const LibraryFunction&, bool may_end_in_input)> dry_run;

  /// The device, or for a case with `backend=simulator` its likeness with every subgroup size.
  Device device_for(const Case& subject) const;
  /// The case with every `auto` resolved. Throws Unsupported if the device cannot run it.
  Case pin(Case subject) const;
  /// The same, but nothing in place of the exception.
  std::optional<Case> pinned(const Case& subject) const;
};

/// The built-in algorithms. They resolve `auto` to the first of the choices that the device can
/// run.
std::shared_ptr<const KernelSource> built_in_kernels();
std::shared_ptr<const KernelSource> cub_baselines();

/// The first of the case's ways. Throws Unsupported if it has none.
Plan plan_case(const Case& subject, const Target& target);

/// A builder that holds the case's inputs and the stage's outputs, ready for that stage's steps.
PlanBuilder builder_with_ports(const Case& subject, const Stage& stage, const Device& device);
/// Ends the stage before, and adds this one's outputs to `ports`.
void begin_stage(PlanBuilder& builder, const Stage& stage, PlanBuilder::Ports ports);

/// The copy that bounds the case's speed.
Case ceiling_of(const Case& subject);

}  // namespace gpuprim
