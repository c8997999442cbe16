#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "data/array.hpp"

namespace gpuprim {

struct InputFile {
  Array items;
  /// What the reader assumed, and the user may not expect.
  Names notes;
  /// Empty unless the file is one of arrays.
  std::vector<std::uint64_t> shape;
  /// That of the items before any were widened.
  ElementType stored_type{};
};

/// Whether at most one side is longer than 1, so that the items form one list.
bool is_flat(const std::vector<std::uint64_t>& shape);

/// The file that an input names: all of it, but for the PART of `FILE:PART`. A file's own name may
/// have colons too.
std::string file_of_input(const std::string& input);

/// Reads `.npy`, `.npz`, `.safetensors`, raw little-endian `.bin`, or text. The first three need no
/// `type`, and their narrow items are widened to 32 bits unless it is theirs. If there is a `copy`,
/// the bytes come from there.
InputFile read_input_file(const std::string& input, std::optional<ElementType> type,
                          const std::string& copy = {});

/// A file of u32 numbers, in any of those formats and any integer type that holds them.
InputFile read_table_file(const std::string& input, const std::string& copy);

/// Whether `converted` takes such items: integers to any integer type, and floats to a narrow one.
bool can_convert(ElementType from, ElementType to);
/// The same numbers in another type. Throws InputError for one that it cannot hold exactly.
Array converted(const Array& items, ElementType type);

/// Identifies the items, whatever file format they came in.
std::string content_hash(const Array& array);
std::string content_hash(std::string_view bytes);

}  // namespace gpuprim
