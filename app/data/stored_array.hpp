#pragma once

// An array's bytes, as NumPy's files and safetensors files hold them.

#include <string>
#include <string_view>
#include <vector>

#include "data/array.hpp"

namespace gpuprim {

using Sides = std::vector<std::uint64_t>;

struct StoredArray {
  std::string_view data;
  /// As NumPy spells it, such as `<f4`.
  std::string dtype;
  Sides shape;
  bool fortran_order = false;

  /// Throws InputError unless `data` has just the shape's items, at this size.
  void require_items_of(std::uint64_t bytes) const;
  /// Where `data` has the item that C order has at `index`.
  std::size_t place_of(std::size_t index) const;
};

/// The items in C order. A `column` picks one of a
/// two-dimensional array. `shape` gets the dimensions of what is returned.
Array read_stored(const StoredArray& stored, const std::string& column, Sides& shape);

std::uint64_t read_unsigned(std::string_view bytes, bool big_endian);

}  // namespace gpuprim
