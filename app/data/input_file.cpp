#include "data/input_file.hpp"

#include <xxhash.h>

#include <cstring>
#include <filesystem>
#include <utility>

#include "base/errors.hpp"
#include "data/item_value.hpp"
#include "data/npy.hpp"
#include "data/npz.hpp"
#include "data/number_lines.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "data/safetensors.hpp"
#include "data/text_columns.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

constexpr std::string_view zip_magic = "PK\x03\x04";

Array parse_raw(std::string_view file, ElementType type) {
  if (file.size() % bytes_of(type) != 0) {
    throw InputError("its {} bytes are not a whole number of {} items of {} bytes", file.size(),
                     name_of(type), bytes_of(type));
  }
  if (file.empty()) throw InputError("it is empty");
  Array array(type, file.size() / bytes_of(type));
  std::memcpy(array.bytes().data(), file.data(), file.size());
  return array;
}

/// What a file is, if it is no list of numbers in UTF-8; else nothing.
std::string_view other_format(std::string_view file) {
  if (file.starts_with("\x1F\x8B")) return "compressed with gzip";
  if (file.starts_with(zip_magic)) return "a ZIP archive, such as a spreadsheet";
  if (file.starts_with("ply\n") || file.starts_with("ply\r")) return "a PLY mesh or point cloud";
  if (is_utf16(file)) return "UTF-16 text";
  return file.find('\0') != std::string_view::npos ? "not UTF-8 text" : "";
}

Array parse_items(std::string_view file, const std::string& input, std::optional<ElementType> type,
                  InputFile& read) {
  const std::string name = lower_case(file_of_input(input));
  const std::string part = input.substr(std::min(name.size() + 1, input.size()));
  // A pipe has no ending.
  const bool is_unnamed_archive =
      file.starts_with(zip_magic) && !std::filesystem::path(name).has_extension();
  if ((name.ends_with(".npz") && !is_npy(file)) || is_unnamed_archive)
    return parse_npz(file, read.shape, part);
  if (is_npy(file)) return parse_npy(file, read.shape, part);
  if (name.ends_with(".safetensors")) return parse_safetensors(file, read.shape, part);
  const bool is_raw = name.ends_with(".bin");
  if (const std::string_view format = other_format(file);
      !is_raw && !format.empty() && (!name.ends_with(".npy") || format != "not UTF-8 text")) {
    throw InputError(
        "it is {}; gpuprim reads NumPy's .npy and .npz, .safetensors, raw little-endian .bin, and "
        "UTF-8 text",
        format);
  }
  if (name.ends_with(".npy")) return parse_npy(file, read.shape);  // which says what is wrong
  if (!type) {
    throw InputError("the file does not say what it holds; give a type, one of {}",
                     join(names_from(element_type_names)));
  }
  if (is_raw && !part.empty()) throw InputError("a .bin file has no columns");
  return is_raw ? parse_raw(file, *type) : parse_text(file, *type, part, read.notes);
}

Array as_narrow_floats(const Array& items, ElementType type) {
  const ElementType own = items.type();
  const Array result(type, items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const long double value = value_of(own, items.bits(i));
    // The bits of an f32 keep a NaN's payload as it is.
    result.set_bits(
        i, own == ElementType::f32 ? narrowed_bits(type, items.bits(i)) : bits_near(type, value));
    if (!is_nan(own, items.bits(i)) && value_of(type, result.bits(i)) != value) {
      throw InputError("the item at index {} is {}, which {} cannot hold exactly", i,
                       item_text(own, items.bits(i)), name_of(type));
    }
  }
  return result;
}

}  // namespace

std::string file_of_input(const std::string& input) {
  constexpr std::string_view archive = ".npz:";
  const std::size_t at = lower_case(input).rfind(archive);
  if (at != std::string::npos) return input.substr(0, at + archive.size() - 1);
  for (std::size_t end = input.size(); end != 0 && end != std::string::npos;
       end = input.rfind(':', end - 1)) {
    std::error_code missing;
    const auto status = std::filesystem::status(input.substr(0, end), missing);
    if (exists(status) && !is_directory(status)) return input.substr(0, end);
  }
  // A worker process reads a copy of a pipe, and may lack its descriptor.
  const bool is_descriptor = input.starts_with("/dev/fd/") || input.starts_with("/proc/self/");
  return is_descriptor ? input.substr(0, input.find(':')) : input;
}

InputFile read_input_file(const std::string& input, std::optional<ElementType> type,
                          const std::string& copy) {
  const std::string file = read_file(copy.empty() ? file_of_input(input) : copy);
  InputFile read;
  read.items = at_place(input, [&] { return parse_items(file, input, type, read); });
  read.stored_type = read.items.type();
  if (type != read.stored_type) read.items = widened(read.items);
  return read;
}

bool is_flat(const std::vector<std::uint64_t>& shape) {
  return std::ranges::count_if(shape, [](std::uint64_t side) { return side > 1; }) <= 1;
}

InputFile read_table_file(const std::string& input, const std::string& copy) {
  InputFile file = read_input_file(input, ElementType::u32, copy);
  if (is_float(file.items.type()))
    throw InputError("{} holds {}, but must hold whole numbers", input, name_of(file.items.type()));
  if (!is_flat(file.shape))
    throw InputError("{} has {} dimensions, but must be one list of numbers", input,
                     file.shape.size());
  file.items = at_place(input, [&] { return converted(file.items, ElementType::u32); });
  return file;
}

bool can_convert(ElementType from, ElementType to) {
  return is_float(from) == is_float(to) && (!is_float(to) || is_narrow(to));
}

Array converted(const Array& items, ElementType type) {
  if (items.type() == type) return items;
  if (is_float(type)) return as_narrow_floats(items, type);
  const Array result(type, items.size());
  const std::uint64_t sign = is_unsigned(items.type()) ? 0 : sign_bit(items.type());
  const std::uint64_t most = is_unsigned(type) ? all_bits(type) : sign_bit(type) - 1;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::uint64_t wide = (items.bits(i) ^ sign) - sign;  // extends the sign
    const bool is_negative = (items.bits(i) & sign) != 0;
    if (is_negative ? is_unsigned(type) || ~wide > most : wide > most) {
      throw InputError("it holds {}, and the item at index {} is {}, which {} cannot hold",
                       name_of(items.type()), i, item_text(items.type(), items.bits(i)),
                       name_of(type));
    }
    result.set_bits(i, wide);
  }
  return result;
}

std::string content_hash(const Array& array) {
  const auto bytes = array.items<const char>();
  return content_hash(std::string_view(bytes.data(), bytes.size()));
}

std::string content_hash(std::string_view bytes) {
  return fmt::format("xxh3:{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace gpuprim
