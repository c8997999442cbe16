#pragma once

#include "capture/array_cache.hpp"
#include "capture/match.hpp"

namespace gpuprim::capture {

/// Finds the rest of a primitive's buffers, once its input and one output are known.
class OtherPorts {
 public:
  OtherPorts(const Trace& trace, ArrayCache& cache, Match& match);

  /// What travels with the items.
  struct Cargo {
    /// With that axis set.
    Case subject;
    Port port;
    View input;
    View output;
    /// Whether it is all where the strictest contract puts it.
    bool is_stable = false;
  };
  std::optional<Cargo> cargo(const Axis& axis, const Array& items);

  /// Adds them to the match. False if it lacks one that says how long the others are.
  bool add_outputs(const Array& items);

 private:
  std::optional<Cargo> cargo_of(const Case& subject, const Array& items);
  bool is_taken(const View& view) const;

  ArrayCache* cache_;
  Match* match_;
  /// Each array as the chain first finds it, and as it leaves it.
  std::vector<View> firsts_;
  std::vector<View> lasts_;
};

/// The word that tells the chain how many items there are, if it has a buffer of its own and the
/// host seems not to know it.
std::optional<Span> count_of(const Trace& trace, const Match& match);

}  // namespace gpuprim::capture
