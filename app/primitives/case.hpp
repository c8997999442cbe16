#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "data/element_type.hpp"

namespace gpuprim {

/// The u32 numbers in a file that an axis names, such as segments' offsets.
struct TableFile {
  /// Where its bytes are, if they came from a pipe.
  std::string copy;
  std::string hash;
  std::uint64_t size = 0;
};

struct Primitive;
class KernelSource;

/// One point on the axes. Each primitive parses its own axes from it into a typed struct.
struct Case {
  /// A lone primitive or a chain, and where the kernels come from. Both are resolved once.
  std::shared_ptr<const Primitive> primitive;
  std::shared_ptr<const KernelSource> source;
  /// The axes that apply and are set, and any tuning parameters that the user fixed.
  Params values;
  /// For the axes that name a file: where it is. `values` keeps the name as the user wrote it.
  Params paths;
  std::string input_hash;
  /// Where the input's bytes are, if they came from a pipe.
  std::string input_copy;
  TableFile table;
  /// What the user should know of how the input was read.
  Names input_notes;

  bool has(const std::string& name) const { return values.contains(name); }
  /// False if the name is that of one of its kernels' own parameters.
  bool has_axis(const std::string& name) const;
  bool is(const std::string& name, std::string_view value) const;
  /// Nothing if the value is unset or `auto`.
  std::optional<std::string> chosen(const std::string& name) const;
  std::uint64_t number(const std::string& name) const { return std::stoull(values.at(name)); }

  /// The capacity, in items.
  std::uint64_t n() const { return number("n"); }
  /// How many of those are valid.
  std::uint64_t valid_count() const;
  ElementType type() const;
  /// That of its sums: the one that was asked for, or else `widened(type())`.
  ElementType result_type() const;
  /// Identifies the content of its input file and its table. Empty if it has neither.
  std::string data_hash() const;
};

}  // namespace gpuprim
