#pragma once

// Where a case's kernels come from: the built-in algorithms, a user's manifest, or CUB. The layers
// that plan, check and tune a case ask its source, and need not know which of those it is.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "data/item_range.hpp"
#include "primitives/algorithm.hpp"

namespace gpuprim {

struct Axis;
struct Target;

/// The cases that a source's kernels are written for. By default they take all.
struct Domain {
  /// The one primitive or chain that they compute, if there is only one.
  std::string primitive;
  /// The axes that they take only some values of.
  std::map<std::string, Names> supports;
  /// The axes of which the source says nothing, so that every value is taken to be meant.
  Names open_axes;
  /// The variant axes that they do not know of.
  Names unknown_axes;
  /// The axes whose name one of their parameters has.
  Names shadowed_axes;
  bool takes_count = true;
  /// Whether they take only some counts.
  bool limits_count = false;
  /// Whether they may hold on to an answer from one run to the next.
  bool keeps_state = false;
  /// Whether generated items must have no NaN, infinity or −0.
  bool needs_finite_input = false;
  /// Expressions for the lowest and the highest item that they take, or empty.
  Names item_range;
  /// Whether their time may grow much faster than their input.
  bool may_be_slow = false;

  bool allows(const std::string& axis, const std::string& value) const {
    return !supports.contains(axis) || has(supports.at(axis), value);
  }
};

/// Values to set together. An empty one leaves its axis unset.
using Level = Params;
/// The levels among which `check` picks one for each combination.
using Factor = std::vector<Level>;

Factor each_of(const std::string& name, const Names& values);

/// Factors that `check` combines with those of the primitive's axes.
struct FactorSet {
  std::vector<Factor> factors;
  /// Whether it is enough for each level to occur, and not each pair of levels.
  bool is_brief = false;
};

/// The numbers of items at which some kernels are likeliest to go wrong.
struct Edges {
  /// The items of one tile, and of other parts at whose borders an item could be dropped.
  std::uint64_t tile = 1;
  std::set<std::uint64_t> borders;
  std::set<std::uint64_t> sizes;
  /// At these, every kind of input runs.
  std::set<std::uint64_t> sizes_for_every_input;
  /// These cost so much that only a few combinations run at them.
  std::set<std::uint64_t> large_sizes;
  /// Why there is no larger size, if that is worth saying.
  std::string limit;
};

class KernelSource {
 public:
  virtual ~KernelSource() = default;

  /// What may be chosen and tuned. A source with no choice of algorithm has one with no name.
  virtual const std::vector<Algorithm>& algorithms(const Primitive& primitive) const = 0;
  /// One Plan for each way to do the case, of which the fastest counts. Throws Unsupported if there
  /// is none.
  virtual std::vector<Plan> plans(const Case& subject, const Target& target) const = 0;

  /// The source's own settings for `check` to vary. With none, it runs the case as it is.
  virtual std::vector<FactorSet> factors(const Case& /*base*/, const Device& /*device*/,
                                         bool /*full*/) const {
    return {};
  }
  /// Values of one of the primitive's axes that are edges for these kernels in particular.
  virtual Names edge_values(const Axis& /*axis*/) const { return {}; }
  /// Settings that reach a path of the kernels only together. One that names a `distribution` is a
  /// single case, and the others run at every edge size.
  virtual std::vector<Params> rare_paths(const Case& /*base*/, const Device& /*device*/,
                                         bool /*full*/) const {
    return {};
  }
  /// The subgroup sizes at which these kernels run in the simulator, where the device cannot vouch
  /// for them. Kernels that can emulate any size have none.
  virtual std::vector<std::uint32_t> sizes_to_simulate() const { return {}; }
  /// For a case whose parameters are all set.
  virtual Edges edges(const Case& /*pinned*/, const Target& /*target*/, bool /*full*/) const {
    return {};
  }
  /// The case with the nearest `n` and `count` that the kernels take, or nothing if none is near.
  virtual std::optional<Case> fitted(Case subject, const Target& /*target*/) const {
    return subject;
  }

  Domain domain;
};

/// The items that the case's source takes, unless it takes all. Throws InputError for an expression
/// with no value, and Unsupported if the case's type has no such item.
std::optional<ItemRange> item_range_of(const Case& subject);

/// The algorithm that these parameters name, among those of the case's source.
const Algorithm& algorithm_of(const Case& subject, const Params& parameters);

}  // namespace gpuprim
