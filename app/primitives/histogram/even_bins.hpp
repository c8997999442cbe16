#pragma once

// Even bins over [LO, HI), for items of any type.

#include <vector>

#include "plan/builder.hpp"
#include "plan/shape.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

class EvenBins {
 public:
  /// The case has a range.
  explicit EvenBins(const Case& subject);

  /// Bin b holds the numbers from edges()[b] up to edges()[b + 1].
  const std::vector<long double>& edges() const { return edges_; }

  Expected counts(const Array& items, const Leeway& leeway) const;

  /// Brings generated integers into the range, and for `extremes` and `strays` puts every second
  /// item on or beside an edge.
  void adapt(const Array& items, const Case& subject) const;

  /// Adds the edges' buffer, and the macros and arguments of kernels/histogram/even_bins.glsl.
  void describe(PlanBuilder& builder, Constants& constants, NamedArguments& arguments) const;

 private:
  long double value_at(std::uint64_t rank) const;
  /// The rank of the lowest item that is at least `edge`, or of the highest if there is none.
  std::uint64_t rank_from(long double edge) const;
  /// For each edge: how many items lie below it, with all edges but the first moved by `shift`
  /// within the range. A closed range keeps its last edge, and counts the items on it.
  std::vector<std::uint64_t> counts_below(const Array& items, long double shift,
                                          bool is_closed) const;

  ElementType type_;
  std::vector<long double> edges_;
};

}  // namespace gpuprim
