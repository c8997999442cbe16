#include "data/stored_array.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "data/number_text.hpp"

namespace gpuprim {
namespace {

struct StoredType {
  ElementType type{};
  std::size_t bytes = 0;
  bool big_endian = false;
};

StoredType stored_type(const std::string& dtype) {
  struct Known {
    std::string_view code;
    ElementType type;
  };
  using enum ElementType;
  // NumPy has no bfloat16, and saves that of ml_dtypes or JAX as two bytes of no type.
  constexpr std::array<Known, 13> known{{{"b1", u8},
                                         {"u1", u8},
                                         {"u2", u16},
                                         {"u4", u32},
                                         {"u8", u64},
                                         {"i1", i8},
                                         {"i2", i16},
                                         {"i4", i32},
                                         {"i8", i64},
                                         {"f2", f16},
                                         {"f4", f32},
                                         {"f8", f64},
                                         {"V2", bf16}}};
  const std::string code = dtype.substr(std::min(dtype.find_first_not_of("<>|="), dtype.size()));
  const auto* found = std::ranges::find(known, code, &Known::code);
  if (found == known.end()) {
    throw InputError(
        "dtype {} is not supported; use integers, float16, bfloat16, float32 or float64",
        in_quotes(dtype));
  }
  return {found->type, bytes_of(found->type), dtype.starts_with('>')};
}

std::size_t column_index(const Sides& shape, const std::string& column) {
  if (shape.size() != 2) {
    throw InputError("only an array of two dimensions has columns, and the shape is ({})",
                     fmt::join(shape, ", "));
  }
  const bool is_index = is_whole_number(column) && column.size() < 19;
  if (is_index && std::stoull(column) < shape[1]) return std::stoull(column);
  throw InputError("it has no column {}; write FILE:INDEX with an index below {}",
                   in_quotes(column), shape[1]);
}

}  // namespace

void StoredArray::require_items_of(std::uint64_t bytes) const {
  auto needed = static_cast<double>(bytes);  // a double cannot wrap round
  for (const std::uint64_t side : shape) needed *= static_cast<double>(side);
  if (needed != static_cast<double>(data.size())) {
    throw InputError("the shape needs {:.0f} bytes of data, but the file has {}", needed,
                     data.size());
  }
}

std::size_t StoredArray::place_of(std::size_t index) const {
  if (!fortran_order) return index;
  std::size_t stored = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    stored = stored * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return stored;
}

Array read_stored(const StoredArray& stored, const std::string& column, Sides& shape) {
  const StoredType item = stored_type(stored.dtype);
  stored.require_items_of(item.bytes);
  const std::size_t first = column.empty() ? 0 : column_index(stored.shape, column);
  const std::size_t step = column.empty() ? 1 : stored.shape[1];
  shape = column.empty() ? stored.shape : Sides{stored.shape[0]};
  Array array(item.type, stored.data.size() / item.bytes / step);
  for_each_block(array.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const std::size_t at = stored.place_of(first + i * step) * item.bytes;
      array.set_bits(i, read_unsigned(stored.data.substr(at, item.bytes), item.big_endian));
    }
  });
  return array;
}

std::uint64_t read_unsigned(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

}  // namespace gpuprim
