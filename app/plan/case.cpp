#include "plan/case.hpp"

#include "data/number_text.hpp"
#include "data/text.hpp"

namespace gpuprim {

bool Case::is(const std::string& name, std::string_view value) const {
  return has(name) && values.at(name) == value;
}

std::optional<std::string> Case::chosen(const std::string& name) const {
  if (!has(name) || is(name, "auto")) return std::nullopt;
  return values.at(name);
}

std::uint64_t Case::valid_count() const {
  return has("count") ? std::min(number("count"), n()) : n();
}

ElementType Case::type() const {
  return enum_named<ElementType>("type", values.at("type"), element_type_names);
}

Operator Case::op() const { return enum_named<Operator>("op", values.at("op"), operator_names); }

std::optional<ElementType> Case::value_type() const {
  if (!has("values") || is("values", "none")) return std::nullopt;
  return enum_named<ElementType>("type", values.at("values"), element_type_names);
}

BitRange Case::bits() const {
  if (!has("bits")) return {0, bits_of(type())};
  const Names ends = split(values.at("bits"), ':');
  return {static_cast<std::uint32_t>(std::stoul(ends[0])),
          static_cast<std::uint32_t>(std::stoul(ends[1]))};
}

std::uint32_t Case::buckets() const {
  return has("buckets") ? static_cast<std::uint32_t>(number("buckets")) : 0;
}

std::uint64_t Case::below_bits() const { return parse_item(type(), values.at("below")); }

}  // namespace gpuprim
