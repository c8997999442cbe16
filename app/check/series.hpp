#pragma once

// The sizes and inputs that one combination of settings is checked on.

#include <set>
#include <string>
#include <vector>

#include "planner/planner.hpp"

namespace gpuprim {

struct CheckScope {
  /// The axes and parameters that the user set, which are left as they are.
  std::set<std::string> fixed;
  bool full = false;
};

/// Cases that differ only in size and data, and so mostly share their pipelines.
using Series = std::vector<Case>;

/// Makes the series of one combination, from the edges that its source gives. Each case is one that
/// the source takes, and depends on nothing but the combination.
class SeriesMaker {
 public:
  /// `pinned` is `base` with the combination's settings, and with every `auto` resolved.
  SeriesMaker(const Case& base, Case pinned, const Target& target, const CheckScope& scope);

  const Edges& edges() const { return edges_; }

  /// The edge sizes, from the smallest up.
  Series at_edge_sizes() const;
  /// Those, and then the inputs that random data never gives and the values that are edges on a few
  /// tiles. If `is_brief`, it leaves the other kinds of input and the lesser borders to other
  /// series.
  Series with_edge_inputs(bool is_brief) const;
  /// Up to `most` items, in ascending order. If `is_thorough`, every kind of input follows.
  Series at_large_sizes(std::uint64_t most, bool is_thorough) const;
  /// A part of one tile, a little over one, and several.
  Series in_brief() const;

 private:
  enum class Capacity : std::uint8_t { spare, exceeded };

  /// Where the combination has a count, `size` is that count.
  Case sized(std::uint64_t size, Capacity capacity = Capacity::spare) const;
  void add(Series& series, Case subject, const Params& settings = {}) const;
  /// The settings of each kind of input. Without `all`, only those that the edge sizes never get.
  std::vector<Params> inputs(bool all) const;
  void add_lone_items(Series& series, const std::set<std::uint64_t>& borders) const;
  void add_edge_values(Series& series) const;

  Case pinned_;
  const Target* target_;
  const CheckScope* scope_;
  bool varies_count_;
  bool has_fixed_size_;
  Edges edges_;
};

}  // namespace gpuprim
