#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "data/element_type.hpp"
#include "data/operator.hpp"

namespace gpuprim {

/// Axes and tuning parameters by name, each value in its canonical spelling.
using Params = std::map<std::string, std::string>;

struct BitRange {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  std::uint32_t width() const { return high - low; }
};

/// One point on the axes.
struct Case {
  std::string primitive;
  /// The axes that apply and are set, and any tuning parameters that the user fixed.
  Params values;
  /// For the axes that name a file: where it is. `values` keeps the name as the user wrote it.
  Params paths;
  std::string input_hash;

  bool has(const std::string& name) const { return values.contains(name); }
  bool is(const std::string& name, std::string_view value) const;
  /// Nothing if the value is unset or `auto`.
  std::optional<std::string> chosen(const std::string& name) const;
  std::uint64_t number(const std::string& name) const { return std::stoull(values.at(name)); }

  /// The capacity, in items.
  std::uint64_t n() const { return number("n"); }
  /// How many of those are valid.
  std::uint64_t valid_count() const;
  ElementType type() const;
  Operator op() const;
  /// The type of the values that travel with a sort's keys.
  std::optional<ElementType> value_type() const;
  BitRange bits() const;
  /// 0 for a primitive that has none.
  std::uint32_t buckets() const;
  /// Compact's threshold as an item's bits. `median` must have been resolved.
  std::uint64_t below_bits() const;
  bool sums_floats() const { return is("op", "sum") && is_float(type()); }
};

}  // namespace gpuprim
