#pragma once

// NumPy's structured arrays, whose items are records of named fields.

#include <string>
#include <vector>

#include "data/stored_array.hpp"

namespace gpuprim {

struct NpyField {
  /// Empty for padding. A nested field has a name such as `position.x`.
  std::string name;
  std::string dtype;
  /// Not empty if each record has an array here.
  Sides shape;
  std::uint64_t bytes = 0;
};

/// The fields that a .npy header lists, in order, or none if its dtype is a plain one. It takes the
/// list out of the header, where their names could pass for its keys.
std::vector<NpyField> take_fields(std::string& header);

/// As read_stored, for the field that `part` starts by naming.
Array read_field(const StoredArray& records, const std::vector<NpyField>& fields,
                 const std::string& part, Sides& shape);

}  // namespace gpuprim
