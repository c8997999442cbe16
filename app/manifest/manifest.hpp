#pragma once

#include <string>
#include <vector>

#include "data/document.hpp"
#include "planner/planner.hpp"

namespace gpuprim {

/// For a manifest that has no `sum_depth`.
constexpr std::uint64_t default_sum_depth(std::uint64_t n) { return 1024 + n / 256; }

/// A user's own shaders, and how to run them. manifest.cpp reads it, manifest_plan.cpp plans its
/// cases, and manifest_trials.cpp says where `check` should try them.
class Manifest final : public KernelSource {
 public:
  /// Throws InputError.
  explicit Manifest(const std::string& path);

  const std::vector<Algorithm>& algorithms(const Primitive& /*primitive*/) const override {
    return algorithms_;
  }
  /// Also throws InputError, for a mistake in the manifest.
  std::vector<Plan> plans(const Case& subject, const Target& target) const override;

  std::vector<FactorSet> factors(const Case& base, const Device& device, bool full) const override;
  Names edge_values(const Axis& axis) const override;
  std::vector<std::uint32_t> sizes_to_simulate() const override;
  Edges edges(const Case& pinned, const Target& target, bool full) const override;
  std::optional<Case> fitted(Case subject, const Target& target) const override;

  /// The first candidate of each is its default.
  const std::vector<Parameter>& parameters() const { return algorithms_.front().parameters; }

  Node root;
  /// The subgroup sizes that the shaders are written for; empty for any.
  std::vector<std::uint32_t> subgroups;
  /// The variant axes without which it cannot run.
  Names needed_axes;
  /// Its contract, but for what depends on the case.
  Leeway leeway;
  bool is_robust = false;

 private:
  std::vector<Algorithm> algorithms_ = std::vector<Algorithm>(1);
};

}  // namespace gpuprim
