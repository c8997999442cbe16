#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

#include "data/element_type.hpp"

namespace gpuprim {

enum class Operator : std::uint8_t { sum, min, max, argmin, argmax };

inline constexpr std::array<std::string_view, 5> operator_names{"sum", "min", "max", "argmin",
                                                                "argmax"};

constexpr bool finds_index(Operator op) { return op == Operator::argmin || op == Operator::argmax; }
constexpr bool finds_least(Operator op) { return op == Operator::min || op == Operator::argmin; }

/// What a scan or a reduction starts from.
template <class T>
constexpr T initial_value(Operator op) {
  using Limits = std::numeric_limits<T>;
  if (op == Operator::sum) return 0;
  if constexpr (Limits::has_infinity) {
    return finds_least(op) ? Limits::infinity() : -Limits::infinity();
  } else {
    return finds_least(op) ? Limits::max() : Limits::min();
  }
}

struct Case;

/// The items and the operator of a scan or a reduction.
struct Arithmetic {
  Arithmetic(const Case& subject);
  Arithmetic(ElementType item_type, Operator item_op)
      : type(item_type), op(item_op), result_type(item_type) {}

  bool sums_floats() const { return op == Operator::sum && is_float(type); }

  ElementType type;
  Operator op;
  /// Only a sum's may differ from the items' type.
  ElementType result_type;
};

}  // namespace gpuprim
