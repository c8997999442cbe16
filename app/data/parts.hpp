#pragma once

// The PART of `--input FILE:PART`, which picks one of a file's arrays, columns or fields.

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace gpuprim {

/// An array's or a field's place among the names, and what is left of the part to pick within it.
struct Picked {
  std::size_t index = 0;
  std::string rest;
};

/// `part` is NAME or NAME:REST, and may be empty if there is only one array. Otherwise an
/// InputError lists the names.
Picked pick_array(const Names& names, const std::string& part);
/// The same for a column or a field, which may also be given by its index. Those with no name have
/// an empty one. A name comes before an index.
Picked pick_column(const Names& names, const std::string& part, std::string_view what);

/// Words that tell how to pick one of these columns or fields.
std::string column_choices(const Names& names);

}  // namespace gpuprim
