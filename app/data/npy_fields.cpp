#include "data/npy_fields.hpp"

#include "base/errors.hpp"
#include "data/number_text.hpp"
#include "data/parts.hpp"

namespace gpuprim {
namespace {

constexpr const char* bad_fields = "the .npy header's list of fields is damaged";

/// A Python string or number, or a list or a tuple of literals.
struct Literal {
  std::string text;
  std::vector<Literal> items;
};

/// Moves `at` past the literal.
Literal read_literal(const std::string& header, std::size_t& at, std::size_t depth) {
  constexpr std::size_t deepest = 32;
  if (at >= header.size() || depth > deepest) throw InputError("{}", bad_fields);
  const char first = header[at];
  Literal literal;
  if (first == '[' || first == '(') {
    ++at;
    while ((at = header.find_first_not_of(", ", at)) >= header.size() ||
           header[at] != (first == '[' ? ']' : ')'))
      literal.items.push_back(read_literal(header, at, depth + 1));
    ++at;
    return literal;
  }
  const bool is_quoted = first == '\'' || first == '"';
  const std::size_t start = is_quoted ? at + 1 : at;
  const std::size_t end =
      is_quoted ? header.find(first, start) : header.find_first_of(",)]", at + 1);
  if (end == std::string::npos) throw InputError("{}", bad_fields);
  at = is_quoted ? end + 1 : end;
  return {.text = header.substr(start, end - start)};
}

/// For any dtype of a fixed size, such as `<U8` or `<M8[ns]`.
std::uint64_t dtype_bytes(const std::string& dtype) {
  const std::string size = dtype.size() < 3 ? "" : dtype.substr(2, dtype.find('[') - 2);
  if (!is_whole_number(size))
    throw InputError("a field has the dtype {}, which has no fixed size", in_quotes(dtype));
  return parse_item(ElementType::u32, size) * (dtype[1] == 'U' ? 4 : 1);
}

/// Each entry of `list` is (name, dtype) or (name, dtype, shape). Returns the bytes of them all.
std::uint64_t add_fields(const Literal& list, const std::string& prefix,
                         std::vector<NpyField>& fields) {
  constexpr std::uint64_t largest_field = 1U << 31;
  std::uint64_t total = 0;
  for (const Literal& entry : list.items) {
    if (entry.items.size() < 2) throw InputError("{}", bad_fields);
    // A name may come after a title.
    const std::string& name =
        (entry.items[0].items.empty() ? entry.items[0] : entry.items[0].items.back()).text;
    const Literal& dtype = entry.items[1];
    if (!dtype.items.empty() && entry.items.size() == 2) {
      total += add_fields(dtype, prefix + name + ".", fields);
      continue;
    }
    // An array of records can be passed over, but not read.
    std::vector<NpyField> inner;
    NpyField field{
        .name = name.empty() ? "" : prefix + name,
        .dtype = dtype.items.empty() ? dtype.text : "array of records",
        .bytes = dtype.items.empty() ? dtype_bytes(dtype.text) : add_fields(dtype, "", inner)};
    for (std::size_t axis = 0; entry.items.size() > 2 && axis < entry.items[2].items.size();
         ++axis) {
      field.shape.push_back(parse_item(ElementType::u32, entry.items[2].items[axis].text));
      field.bytes = std::min(field.bytes, largest_field) * field.shape.back();
    }
    if (field.bytes >= largest_field) throw InputError("{}", bad_fields);
    total += field.bytes;
    fields.push_back(std::move(field));
  }
  return total;
}

}  // namespace

std::vector<NpyField> take_fields(std::string& header) {
  const std::size_t start =
      header.find_first_not_of("'\": ", header.find_first_of("'\"", header.find("descr")));
  if (start == std::string::npos || header[start] != '[') return {};
  std::size_t end = start;
  std::vector<NpyField> fields;
  if (add_fields(read_literal(header, end, 0), "", fields) == 0) throw InputError("{}", bad_fields);
  header.replace(start, end - start, "''");
  return fields;
}

Array read_field(const StoredArray& records, const std::vector<NpyField>& fields,
                 const std::string& part, Sides& shape) {
  Names names;
  std::vector<std::pair<const NpyField*, std::uint64_t>> places;
  std::uint64_t record_bytes = 0;
  for (const NpyField& field : fields) {
    if (!field.name.empty()) {
      names.push_back(field.name);
      places.emplace_back(&field, record_bytes);
    }
    record_bytes += field.bytes;
  }
  if (part.empty()) throw InputError("the array has a structured dtype; {}", column_choices(names));
  const Picked picked = pick_column(names, part, "field");
  const auto [field, offset] = places[picked.index];
  records.require_items_of(record_bytes);
  std::string data;
  for (std::size_t i = 0; i < records.data.size() / record_bytes; ++i)
    data += records.data.substr(records.place_of(i) * record_bytes + offset, field->bytes);
  StoredArray stored{.data = data, .dtype = field->dtype, .shape = records.shape};
  stored.shape.insert(stored.shape.end(), field->shape.begin(), field->shape.end());
  return read_stored(stored, picked.rest, shape);
}

}  // namespace gpuprim
