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
};

/// Whether at most one side is longer than 1, so that the items form one list.
bool is_flat(const std::vector<std::uint64_t>& shape);

/// The file that an input names: all of it, but for the PART of `FILE:PART`. A file's own name may
/// have colons too.
std::string file_of_input(const std::string& input);

/// Reads `.npy`, `.npz`, `.safetensors`, raw little-endian `.bin`, or text. The first three need no
/// `type`, and ignore it. If there is a `copy`, the bytes come from there.
InputFile read_input_file(const std::string& input, std::optional<ElementType> type,
                          const std::string& copy = {});

/// A file of u32 numbers, in any of those formats and any integer type that holds them.
InputFile read_table_file(const std::string& input, const std::string& copy);

/// The same whole numbers in another integer type. Throws InputError for one that does not fit.
Array converted(const Array& items, ElementType type);

/// Identifies the items, whatever file format they came in.
std::string content_hash(const Array& array);
std::string content_hash(std::string_view bytes);

}  // namespace gpuprim
