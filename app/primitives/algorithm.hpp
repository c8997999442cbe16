#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plan/builder.hpp"
#include "plan/shape.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// A number that `--param` sets.
struct Parameter {
  enum class Kind : std::uint8_t {
    tuning,
    /// When not 0, it plants a delay or a fault that the kernel must recover from, so that `check`
    /// reaches the recovery. `tune` never tries it or writes it to a profile.
    fault_hook,
  };

  std::string name;
  std::uint32_t least = 0;
  std::uint32_t most = 0;
  /// What `tune` tries. With none it leaves the parameter alone.
  std::vector<std::uint32_t> candidates;
  Kind kind = Kind::tuning;

  /// Its value where no profile has a choice for the algorithm.
  std::uint32_t fallback() const { return candidates.empty() ? least : candidates.front(); }
};

inline Parameter fault_hook(const std::string& name, std::uint32_t most) {
  return {.name = name, .most = most, .kind = Parameter::Kind::fault_hook};
}

/// The value of each of an algorithm's parameters.
using Tuning = std::map<std::string, std::uint32_t>;

struct Algorithm {
  std::string name;
  /// `workgroup` and `items` are among them.
  std::vector<Parameter> parameters;
  /// Adds the steps for a case, or throws Unsupported.
  std::function<void(PlanBuilder&, const Case&, const Shape&, const Tuning&)> plan;
  /// Settings that force its rare paths, for `check`. An empty value leaves an axis unset.
  std::vector<Params> stresses;
  /// The layout axes that it takes. An empty name stands for a case with none.
  Names layouts{""};
  /// Unless this is 0, it is for small cases, of up to so many items. `check` covers it apart from
  /// the other algorithms.
  std::uint64_t most_items = 0;

  bool serves(const Case& subject) const;
};

/// `workgroup` and `items`, with `tune`'s candidates for the latter, followed by `others`.
std::vector<Parameter> tile_parameters(std::vector<std::uint32_t> items,
                                       const std::vector<Parameter>& others = {});

/// Returns the parameter's value if it `applies` and else 0, and records that for the result.
std::uint32_t setting(PlanBuilder& builder, const Tuning& tuning, const std::string& name,
                      bool applies);

}  // namespace gpuprim
