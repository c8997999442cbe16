#pragma once

// Compares what a program computed with a primitive's reference, on the host.

#include "primitives/primitive.hpp"

namespace gpuprim::capture {

/// From the strictest on.
enum class Ties : std::uint8_t {
  first,
  /// A manifest's `"ties": "any"`.
  any,
  /// That, and `"stable": false`.
  any_order,
};

/// The part of a manifest that says which answers are right.
struct Contract {
  Ties ties = Ties::first;
  FloatRules floats = FloatRules::total;
  /// The lowest item and the highest, or empty.
  Names domain;

  bool operator==(const Contract&) const = default;
};

/// The loosest rule that means anything for this case.
Ties loosest_ties(const Case& subject);

/// `given` has `input`, and any other input that is not to be the case's own. Nothing if the
/// reference cannot judge such data under that contract.
std::optional<Reference> reference_of(const Case& subject, const Arrays& given,
                                      const Contract& contract);

/// Nothing if it is right.
std::optional<Objection> judge(const Expected& expected, const Array& actual);

bool starts_with(const Array& items, const Array& start);

}  // namespace gpuprim::capture
