#include "data/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "data/npy_fields.hpp"
#include "data/number_text.hpp"
#include "data/stored_array.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t most_dimensions = 64;

/// The header's text from the start of the value of `key`.
std::string value_of(const std::string& header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(fmt::format("'{}'", key)));
  if (colon == std::string::npos) throw InputError("the .npy header has no '{}'", key);
  return trimmed(header.substr(colon + 1));
}

StoredArray read_layout(std::string header) {
  std::ranges::replace(header, '"', '\'');
  const std::string descr = value_of(header, "descr");
  const Names quoted = split(descr, '\'');
  StoredArray layout{.dtype = quoted.size() > 2 ? quoted[1] : descr};
  layout.fortran_order = value_of(header, "fortran_order").starts_with("True");
  const std::string shape = value_of(header, "shape");
  const std::size_t close = shape.find(')');
  if (!shape.starts_with('(') || close == std::string::npos) {
    throw InputError("the .npy header's shape is not a tuple");
  }
  // Python 2 wrote long integers as 100L.
  for (const std::string& side : split(replaced(shape.substr(1, close - 1), "L", ""), ',')) {
    if (!side.empty()) layout.shape.push_back(parse_item(ElementType::u32, side));
  }
  if (layout.shape.size() > most_dimensions) throw InputError("the array has too many dimensions");
  return layout;
}

}  // namespace

bool is_npy(std::string_view file) { return file.starts_with(magic); }

Array parse_npy(std::string_view file, std::vector<std::uint64_t>& shape, const std::string& part) {
  constexpr std::size_t length_at = 8;
  if (!is_npy(file) || file.size() < length_at + 4) {
    throw InputError("not a .npy file: it does not start as numpy.save's files do");
  }
  const int version = static_cast<unsigned char>(file[magic.size()]);
  if (version < 1 || version > 3) throw InputError(".npy version {} is not supported", version);
  const std::size_t header_at = length_at + (version == 1 ? 2 : 4);
  const std::size_t length = read_unsigned(file.substr(length_at, header_at - length_at), false);
  if (length > file.size() - header_at) throw InputError("the file ends inside its .npy header");
  std::string header(file.substr(header_at, length));
  const std::vector<NpyField> fields = take_fields(header);
  StoredArray stored = read_layout(header);
  stored.data = file.substr(header_at + length);
  return fields.empty() ? read_stored(stored, part, shape)
                        : read_field(stored, fields, part, shape);
}

std::string npy_header(const Array& array) {
  constexpr char length = 118;  // the data starts at byte 128
  const std::string fields =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  array.type() == ElementType::bf16 ? 'V' : name_of(array.type())[0],
                  bytes_of(array.type()), array.size());
  return fmt::format("{}\x01{}{}{}{:<{}}\n", magic, '\0', length, '\0', fields, length - 1);
}

void write_npy(const std::string& path, const Array& array) {
  const auto bytes = array.items<const char>();
  replace_file(path, {npy_header(array), {bytes.data(), bytes.size()}});
}

}  // namespace gpuprim
