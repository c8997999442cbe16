#include "data/safetensors.hpp"

#include <limits>

#include "base/errors.hpp"
#include "data/document.hpp"
#include "data/parts.hpp"

namespace gpuprim {
namespace {

std::string numpy_dtype(const std::string& dtype) {
  const Params known{{"BOOL", "b1"}, {"U8", "u1"},  {"U16", "u2"}, {"U32", "u4"}, {"U64", "u8"},
                     {"I8", "i1"},   {"I16", "i2"}, {"I32", "i4"}, {"I64", "i8"}, {"F16", "f2"},
                     {"F32", "f4"},  {"F64", "f8"}, {"BF16", "V2"}};
  return known.contains(dtype) ? known.at(dtype) : dtype;
}

}  // namespace

Array parse_safetensors(std::string_view file, Sides& shape, const std::string& part) {
  constexpr std::size_t header_at = 8;
  const std::uint64_t length = read_unsigned(file.substr(0, header_at), false);
  if (file.size() <= header_at || file[header_at] != '{' || length > file.size() - header_at)
    throw InputError("not a whole safetensors file: it has no header, or ends inside it");
  const Node header = parse_document(std::string(file.substr(header_at, length)), "header");
  const std::string_view data = file.substr(header_at + length);

  Names names;
  for (const Node& array : header.members()) names.push_back(array.key);
  std::erase(names, "__metadata__");
  const Picked picked = pick_array(names, part);
  const Node& array = *std::ranges::find(header.members(), names[picked.index], &Node::key);
  StoredArray stored{.dtype = numpy_dtype(array.at("dtype").text())};
  for (const Node* side : array.at("shape").items())
    stored.shape.push_back(side->number(0, std::numeric_limits<std::uint32_t>::max()));
  Sides ends;
  for (const Node* end : array.at("data_offsets").items())
    ends.push_back(end->number(ends.empty() ? 0 : ends.back(), std::uint64_t{1} << 52));
  if (ends.size() != 2) array.fail("'data_offsets' is not two numbers");
  if (ends[1] > data.size())
    throw InputError("the file is cut short, before the end of {}", in_quotes(array.key));
  stored.data = data.substr(ends[0], ends[1] - ends[0]);
  return read_stored(stored, picked.rest, shape);
}

}  // namespace gpuprim
