#pragma once

#include "primitives/primitive.hpp"

namespace gpuprim::capture {

/// Whether the answer has as many items as the input.
constexpr bool keeps_size(Yield yield) {
  return yield == Yield::all_items || yield == Yield::indices || yield == Yield::totals;
}

/// A primitive with its axes sorted by how their values are guessed.
struct Candidate {
  explicit Candidate(const std::string& name);

  const Primitive& primitive() const { return *base.primitive; }

  /// With every axis at its default.
  Case base;
  /// Every combination of the axes that have named values.
  std::vector<Params> settings{{}};
  /// Each of these is null if the primitive has no such axis. They give the length of a row, the
  /// number of results, an item to compare with, the bits that count, and what travels with each
  /// item.
  const Axis* length = nullptr;
  const Axis* results = nullptr;
  const Axis* threshold = nullptr;
  const Axis* bit_range = nullptr;
  /// The one that gives its sums another type.
  const Axis* sum_type = nullptr;
  const Axis* cargo = nullptr;
};

/// Those of the named primitives that data can tell from others, with the fullest answers first.
std::vector<Candidate> candidates_among(const Names& primitives);

/// The case's values of `type` and of its primitive's own axes.
Params meaning_of(const Case& subject);

}  // namespace gpuprim::capture
