#pragma once

#include "planner/planner.hpp"

namespace gpuprim {

/// built_in.cpp plans their cases, and built_in_trials.cpp says where `check` should try them.
class BuiltInKernels final : public KernelSource {
 public:
  const std::vector<Algorithm>& algorithms(const Primitive& primitive) const override {
    return primitive.algorithms;
  }
  std::vector<Plan> plans(const Case& subject, const Target& target) const override;

  std::vector<FactorSet> factors(const Case& base, const Device& device, bool full) const override;
  std::vector<Params> rare_paths(const Case& base, const Device& device, bool full) const override;
  Edges edges(const Case& pinned, const Target& target, bool full) const override;
  std::optional<Case> fitted(Case subject, const Target& target) const override;
};

}  // namespace gpuprim
