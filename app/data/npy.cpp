#include "data/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t most_dimensions = 64;

struct Layout {
  ElementType type{};
  std::size_t stored_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
};

std::uint64_t read_unsigned(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

/// The header's text from the start of the value of `key`.
std::string value_of(const std::string& header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(fmt::format("'{}'", key)));
  if (colon == std::string::npos) throw InputError("the .npy header has no '{}'", key);
  return trimmed(header.substr(colon + 1));
}

void read_dtype(const std::string& value, Layout& layout) {
  if (value.starts_with('[')) {
    throw InputError("the array has a structured dtype; save one field, such as array['x']");
  }
  struct Known {
    std::string_view code;
    ElementType type;
  };
  using enum ElementType;
  constexpr std::array<Known, 12> known{{{"b1", u32},
                                         {"u1", u32},
                                         {"u2", u32},
                                         {"u4", u32},
                                         {"u8", u64},
                                         {"i1", i32},
                                         {"i2", i32},
                                         {"i4", i32},
                                         {"i8", i64},
                                         {"f2", f32},
                                         {"f4", f32},
                                         {"f8", f64}}};
  const Names quoted = split(value, '\'');
  const std::string dtype = quoted.size() > 2 ? quoted[1] : value;
  const std::string code = dtype.substr(std::min(dtype.find_first_not_of("<>|="), dtype.size()));
  const auto* found = std::ranges::find(known, code, &Known::code);
  if (found == known.end()) {
    throw InputError("dtype {} is not supported; use integers, float16, float32 or float64",
                     in_quotes(dtype));
  }
  layout.type = found->type;
  layout.stored_bytes = code[1] - '0';
  layout.big_endian = dtype.starts_with('>');
}

Layout read_layout(const std::string& header) {
  Layout layout;
  read_dtype(value_of(header, "descr"), layout);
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

/// Where Fortran order stores the item that C order has at `index`.
std::size_t fortran_index(std::size_t index, const std::vector<std::uint64_t>& shape) {
  std::size_t stored = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    stored = stored * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return stored;
}

/// The bits of the f32 that has a float16's value.
std::uint64_t widened_half(std::uint64_t half) {
  const int exponent = static_cast<int>(half >> 10 & 31);
  const std::uint64_t fraction = half & 1023;
  const std::uint64_t sign = half >> 15 << 31;
  if (exponent == 31) return sign | infinity_bits(ElementType::f32) | fraction << 13;
  const auto digits = static_cast<float>(exponent == 0 ? fraction : fraction + 1024);
  return sign | to_bits(std::ldexp(digits, std::max(exponent, 1) - 25));
}

Array read_items(std::string_view data, const Layout& layout) {
  auto needed = static_cast<double>(layout.stored_bytes);  // a double cannot wrap round
  for (const std::uint64_t side : layout.shape) needed *= static_cast<double>(side);
  if (needed != static_cast<double>(data.size())) {
    throw InputError("the shape needs {:.0f} bytes of data, but the file has {}", needed,
                     data.size());
  }
  Array array(layout.type, data.size() / layout.stored_bytes);
  const std::uint64_t sign = is_unsigned(layout.type) ? 0 : 1ULL << (8 * layout.stored_bytes - 1);
  const bool is_half = is_float(layout.type) && layout.stored_bytes == 2;
  for_each_block(array.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const std::size_t stored = layout.fortran_order ? fortran_index(i, layout.shape) : i;
      const std::uint64_t bits = read_unsigned(
          data.substr(stored * layout.stored_bytes, layout.stored_bytes), layout.big_endian);
      array.set_bits(i, is_half ? widened_half(bits) : (bits ^ sign) - sign);  // extends the sign
    }
  });
  return array;
}

}  // namespace

bool is_npy(std::string_view file) { return file.starts_with(magic); }

Array parse_npy(std::string_view file, std::vector<std::uint64_t>& shape) {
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
  std::ranges::replace(header, '"', '\'');
  const Layout layout = read_layout(header);
  shape = layout.shape;
  return read_items(file.substr(header_at + length), layout);
}

std::string npy_header(const Array& array) {
  constexpr char length = 118;  // the data starts at byte 128
  const std::string fields =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  name_of(array.type())[0], bytes_of(array.type()), array.size());
  return fmt::format("{}\x01{}{}{}{:<{}}\n", magic, '\0', length, '\0', fields, length - 1);
}

void write_npy(const std::string& path, const Array& array) {
  const auto bytes = array.items<const char>();
  replace_file(path, {npy_header(array), {bytes.data(), bytes.size()}});
}

}  // namespace gpuprim
