#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "data/element_type.hpp"

namespace gpuprim {

/// One point on the axes. Each primitive parses its own axes from it into a typed struct.
struct Case {
  std::string primitive;
  /// The axes that apply and are set, and any tuning parameters that the user fixed.
  Params values;
  /// For the axes that name a file: where it is. `values` keeps the name as the user wrote it.
  Params paths;
  std::string input_hash;
  /// Where the input's bytes are, if they came from a pipe.
  std::string input_copy;
  /// What the user should know of how the input was read.
  Names input_notes;
  /// Whether its manifest takes no NaN, infinity or −0, so that generated data must have none.
  bool needs_finite_input = false;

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
};

}  // namespace gpuprim
